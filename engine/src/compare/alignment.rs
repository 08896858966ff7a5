//! Pairs the columns of two files, by name and then by content, and their rows, by key or whole.

use itertools::Itertools;

use super::CompareOptions;
use crate::master::{Draft, Joined, Links, Matches, Shape};
use crate::plans::Keys;
use crate::profile::{Dataset, TypedColumn};
use crate::propose::{Finding, Namesakes, Scene, find_join};
use crate::table::{Column, Row};
use crate::values::{KeyForm, canonical};
use crate::{Engine, Error, Result, Settings};

pub(crate) struct Alignment {
    /// (left, right) positions of the common columns, in the left file's order.
    pub columns: Vec<(usize, usize)>,
    /// Those of them that have the same name or place.
    pub named: Vec<(usize, usize)>,
    /// Positions on each side. Both are empty if whole rows were paired.
    pub key: Vec<usize>,
    pub right_key: Vec<usize>,
    pub form: KeyForm,
    /// Whether a key is on more than one row of a side.
    pub has_repeats: bool,
    /// For each left row, the right row that it is paired with.
    pub partner: Vec<Row>,
}

impl Alignment {
    /// `draft` holds the left file alone, so its attributes are that file's columns.
    pub fn find(
        engine: &Engine,
        draft: &Draft,
        right: &Dataset,
        options: &CompareOptions,
        settings: &Settings,
    ) -> Result<Self> {
        let left = &draft.members[0].dataset;
        let namesakes = Namesakes::new(draft, right, settings)?;
        let named = by_name(left, right);
        let partner_of = |ours: usize| named.iter().find(|pair| pair.0 == ours).map(|pair| pair.1);
        let on = |ours: Vec<usize>, theirs: Vec<usize>| -> Result<_> {
            let matches =
                Matches::find(&engine.planner, &draft.key_columns(&ours), right, &theirs, options.exact)?;
            Ok(Some((ours, theirs, matches)))
        };
        let own_key = left
            .keys
            .first()
            .filter(|key| key.is_meaningful())
            .and_then(|_| left.key().iter().map(|&ours| partner_of(ours)).collect());
        let keyed = match own_key {
            _ if !options.key.is_empty() => {
                let (ours, theirs) = options
                    .key
                    .iter()
                    .map(|name| given_key(engine, draft, right, name, &named, settings))
                    .collect::<Result<_>>()?;
                on(ours, theirs)?
            }
            Some(theirs) => on(left.key().to_vec(), theirs)?,
            None => find_join(engine, draft, right, &namesakes, None, settings)?
                .0
                .filter(|join| join.columns.len() < right.columns.len() || right.columns.len() == 1)
                .map(|join| (join.attributes, join.columns, join.matches)),
        };
        let (key, right_key, matches) = match keyed {
            Some(keyed) => keyed,
            None => (Vec::new(), Vec::new(), whole_rows(engine, left, right, &named, options.exact)?),
        };

        let compared = |&(ours, theirs): &(usize, usize)| {
            let [ours, theirs] = [&left.columns[ours], &right.columns[theirs]]
                .map(|column| if options.exact { &column.raw } else { &column.values.matched });
            (ours.clone(), theirs.clone())
        };
        let links = Links::new(&matches, Shape::OneToOne, |contest| {
            let [ours, theirs] = [left, right]
                .map(|side| side.columns.iter().map(|column| &column.values.matched).collect_vec());
            let by_content = if named.len() < ours.len().min(theirs.len()) {
                contest.corresponding(&ours, &theirs)?
            } else {
                Vec::new()
            };
            Ok(named.iter().map(compared).chain(by_content).collect())
        })?;
        let partner = links.row_of[..left.rows()].to_vec();
        let key_pairs =
            key.iter().copied().zip(right_key.iter().copied()).filter(|_| key.len() == right_key.len());
        let mut columns = key_pairs
            .chain(named.iter().copied())
            .unique_by(|pair| pair.0)
            .unique_by(|pair| pair.1)
            .collect_vec();
        if columns.len() < left.columns.len().min(right.columns.len()) {
            columns.extend(match options.same_feed {
                true => super::renames::renamed(left, right, &partner, &columns, settings)?,
                false => by_content(engine, draft, right, &Joined::new(right, links)?, &columns, settings)?,
            });
        }
        columns.sort_unstable();
        let has_repeats = matches.records > matches.keys || matches.rows > matches.keys;
        Ok(Self { columns, named, key, right_key, form: matches.form, has_repeats, partner })
    }
}

/// Equal headers pair. Where a side has none, equally wide files of like types pair by position.
fn by_name(left: &Dataset, right: &Dataset) -> Vec<(usize, usize)> {
    if !(left.file.reading.header && right.file.reading.header) {
        let alike = |(ours, theirs): (&TypedColumn, &TypedColumn)| {
            crate::propose::compatible(&ours.values, &theirs.values)
        };
        let same_layout =
            left.columns.len() == right.columns.len() && left.columns.iter().zip(&right.columns).all(alike);
        return (0..left.columns.len())
            .filter(|_| same_layout)
            .map(|position| (position, position))
            .collect();
    }
    let pairs =
        left.columns.iter().enumerate().filter_map(|(ours, column)| Some((ours, right.find(&column.id)?)));
    pairs
        .sorted_by_key(|&(ours, theirs)| left.columns[ours].id != right.columns[theirs].id)
        .unique_by(|pair| pair.1)
        .sorted()
        .collect()
}

/// The columns that `--key` names: in both files, as `LEFT=RIGHT`, or in one with its values in the other.
fn given_key(
    engine: &Engine,
    draft: &Draft,
    right: &Dataset,
    name: &str,
    named: &[(usize, usize)],
    settings: &Settings,
) -> Result<(usize, usize)> {
    let left = &draft.members[0].dataset;
    if let Some((ours, theirs)) = name.split_once('=').filter(|_| left.find(name).is_none()) {
        return Ok((left.position(ours)?, right.position(theirs)?));
    }
    let (ours, theirs) = (left.find(name), right.find(name));
    let is_named =
        |pair: &(usize, usize)| if ours.is_some() { ours == Some(pair.0) } else { theirs == Some(pair.1) };
    theirs.map_or_else(|| left.position(name), Ok)?;
    if let Some(pair) = named.iter().copied().find(is_named) {
        return Ok(pair);
    }
    let mut keyed = right.clone();
    engine.find_keys(&mut keyed, settings, 1)?;
    let join = find_join(engine, draft, &keyed, &Namesakes::default(), None, settings)?
        .0
        .filter(|join| join.columns.len() == join.attributes.len());
    let found = join.and_then(|join| join.attributes.into_iter().zip(join.columns).find(is_named));
    let file = if ours.is_some() { right.label() } else { left.label() };
    found.ok_or_else(|| Error::UnpairedKey { file, name: name.to_owned() })
}

/// With no key, a row pairs with one that is equal in all common columns.
fn whole_rows(
    engine: &Engine,
    left: &Dataset,
    right: &Dataset,
    named: &[(usize, usize)],
    exact: bool,
) -> Result<Matches> {
    let keys = |dataset: &Dataset, positions: Vec<usize>| -> Result<Keys> {
        let form = |position: usize| {
            if exact {
                Ok(dataset.columns[position].raw.clone())
            } else {
                dataset.columns[position].values.matched.map(canonical)
            }
        };
        let columns: Vec<Column> = positions.into_iter().map(form).try_collect()?;
        Ok(Keys::new(&columns, KeyForm::Exact))
    };
    if named.is_empty() {
        return Ok(Matches::none(left.rows(), engine.planner.groups(&keys(right, vec![0])?)?));
    }
    let (ours, theirs) = named.iter().copied().unzip();
    let (ours, theirs) = (keys(left, ours)?, keys(right, theirs)?);
    let groups = engine.planner.groups(&theirs)?;
    let row_of = engine.planner.matches(&ours, &theirs)?;
    Ok(Matches::new(KeyForm::Exact, groups, row_of))
}

/// The columns that are not `paired` yet and that the SAME rule pairs.
fn by_content(
    engine: &Engine,
    draft: &Draft,
    right: &Dataset,
    joined: &Joined,
    paired: &[(usize, usize)],
    settings: &Settings,
) -> Result<Vec<(usize, usize)>> {
    let namesakes = Namesakes::default();
    let scene = Scene::new(engine, settings, draft, right, joined, &namesakes)?;
    let mut findings = vec![None; right.columns.len()];
    for &(ours, theirs) in paired {
        findings[theirs] = Some(Finding {
            mapping: scene.mapping(crate::master::MappingKind::Same, &[ours]),
            ..Finding::default()
        });
    }
    scene.same_columns(&mut findings)?;
    let found = findings
        .iter()
        .enumerate()
        .filter_map(|(theirs, found)| Some((draft.find(found.as_ref()?.mapping.filled()?)?, theirs)));
    Ok(found.filter(|(ours, _)| paired.iter().all(|pair| pair.0 != *ours)).unique_by(|pair| pair.0).collect())
}
