//! Puts the entities in order, and suggests a name for each.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::relationships::Link;
use super::{Entity, Relationship};
use crate::Settings;
use crate::names::{Namer, words};
use crate::profile::{is_generic, stem};
use crate::versions::lasting_words;

/// Words that any file's name could have.
const FILE_WORDS: [&str; 15] = [
    "all", "data", "dump", "export", "extract", "feed", "feeds", "exports", "files", "file", "list", "out",
    "report", "sheet", "table",
];
/// What a column is called where its file has no header.
const UNNAMED: [&str; 4] = ["String", "Numeric", "Date", "Enumeration"];

fn folder_of(file: &str) -> &str {
    file.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Those with most feeds come first.
pub(super) fn arrange(
    mut entities: Vec<Entity>,
    links: &[Link],
    settings: &Settings,
) -> (Vec<Entity>, Vec<Relationship>) {
    let attribute = |(entity, attribute): (usize, usize)| entities[entity].attributes[attribute].name.clone();
    let ends = links.iter().map(|link| [link.from, link.to].map(attribute)).collect_vec();
    let mut tenants: HashMap<String, HashSet<usize>> = HashMap::default();
    for (position, entity) in entities.iter().enumerate() {
        for file in &entity.datasets {
            tenants.entry(folder_of(file).to_owned()).or_default().insert(position);
        }
    }
    let hosts = hosts(&entities, links, &tenants);
    tenants.values_mut().for_each(|own| *own = own.iter().map(|&entity| hosts[entity]).collect());

    let rank = |entity: &Entity| (Reverse(entity.feeds.len()), entity.feeds[0].files[0].clone());
    let order = (0..entities.len()).filter(|&entity| hosts[entity] == entity);
    let (order, mut namer) =
        (order.sorted_by_key(|&entity| rank(&entities[entity])).collect_vec(), Namer::default());
    for &entity in &order {
        entities[entity].name = namer.claim(&suggest(&entities[entity], &tenants, settings));
    }
    let relationship = |(link, [attribute, to_attribute]): (&Link, [String; 2])| Relationship {
        from: entities[hosts[link.from.0]].name.clone(),
        attribute,
        to: entities[hosts[link.to.0]].name.clone(),
        to_attribute,
        values: link.values,
        found: link.found,
        columns: link.columns.clone(),
    };
    let relationships = links.iter().zip(ends).filter(|(link, _)| hosts[link.from.0] != hosts[link.to.0]);
    let relationships = relationships.map(relationship).sorted_by_key(|found| found.from.clone()).collect();
    for (guest, &host) in hosts.iter().enumerate().filter(|(guest, host)| guest != *host) {
        let guest = std::mem::take(&mut entities[guest]);
        entities[host].take_in(guest);
    }
    (order.into_iter().map(|entity| std::mem::take(&mut entities[entity])).collect(), relationships)
}

/// For each entity, the one that it is part of. A lone feed that its owner filed in the folder of one
/// other entity, and that refers to that entity or it to this feed, is its details or a lookup table.
fn hosts(entities: &[Entity], links: &[Link], tenants: &HashMap<String, HashSet<usize>>) -> Vec<usize> {
    let related: HashSet<(usize, usize)> =
        links.iter().flat_map(|link| [(link.from.0, link.to.0), (link.to.0, link.from.0)]).collect();
    let host = |(position, entity): (usize, &Entity)| {
        let folder = folder_of(&entity.datasets[0]);
        let other = tenants[folder].iter().filter(|&&other| other != position).exactly_one().ok();
        let is_host = |other: &&usize| {
            let beside = entities[**other].datasets.iter().filter(|file| folder_of(file) == folder);
            beside.count() > 1 && entities[**other].feeds.len() > 1 && related.contains(&(position, **other))
        };
        let is_lone = entity.feeds.len() == 1 && !folder.is_empty() && tenants.len() > 1;
        other.filter(is_host).filter(|_| is_lone).copied().unwrap_or(position)
    };
    entities.iter().enumerate().map(host).collect()
}

/// A folder of its own, or else what most of its files are called, or else what its key is.
fn suggest(entity: &Entity, tenants: &HashMap<String, HashSet<usize>>, settings: &Settings) -> String {
    let is_telling = |word: &String| !FILE_WORDS.contains(&word.as_str()) && !is_generic(word, settings);
    let telling = |name: &str| lasting_words(name).into_iter().filter(is_telling).unique().collect_vec();
    let files = entity.feeds.iter().map(|feed| &feed.files[0]).collect_vec();
    let of_most = |names: Vec<Vec<String>>| {
        let counts = names.iter().flatten().counts();
        let is_common = |word: &&String| counts[word] * 2 > files.len();
        let common = names.iter().map(|own| own.iter().filter(is_common).cloned().collect_vec());
        common.min_by_key(|own| Reverse(own.len())).unwrap_or_default()
    };
    let folders = files.iter().map(|file| folder_of(file)).filter(|folder| tenants[*folder].len() == 1);
    let by_folder = of_most(
        folders
            .map(|folder| lasting_words(folder.rsplit('/').next().unwrap_or(folder)))
            .filter(|words| words.iter().any(|word| !FILE_WORDS.contains(&word.as_str())))
            .collect(),
    );
    let by_file = of_most(files.iter().map(|file| telling(&stem(file.as_ref()))).collect());
    let is_header = |name: &&String| name.split_once(' ').is_none_or(|(kind, _)| !UNNAMED.contains(&kind));
    let by_key =
        entity.key.iter().filter(is_header).flat_map(|name| words(name)).filter(is_telling).collect();
    let choices = if files.len() > 1 { [by_folder, by_file, by_key] } else { [by_file, by_folder, by_key] };
    let capital = |word: &String| {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        first.to_uppercase() + rest
    };
    let chosen = choices.into_iter().find(|words| !words.is_empty());
    chosen.map_or_else(|| stem(files[0].as_ref()), |words| words.iter().map(capital).join(" "))
}

impl Entity {
    fn take_in(&mut self, mut guest: Self) {
        let offset = self.attributes.len();
        guest
            .feeds
            .iter_mut()
            .flat_map(|feed| &mut feed.attributes)
            .for_each(|attribute| *attribute += offset);
        self.cells += guest.cells;
        self.distinct_cells += guest.distinct_cells;
        self.datasets.extend(guest.datasets);
        self.attributes.extend(guest.attributes);
        self.feeds.extend(guest.feeds);
    }
}
