//! What names say: which attributes a column is named like, and whether a file repeats an earlier layout.

use foldhash::HashMap;
use itertools::Itertools;

use super::potential::Look;
use super::{Findings, Scene};
use crate::master::{Draft, Mapping, MappingKind, Member, Sections};
use crate::profile::{Dataset, is_generic};
use crate::values::{BaseType, Values};
use crate::{Result, Settings, names};

/// Columns with no header stand in the same place only if their values look this much alike.
const LOOKS_ALIKE: f64 = 0.5;

#[derive(Default)]
pub struct Namesakes {
    /// For each column, the attributes that a column with its header fills. Where a header is
    /// missing, those that the same position fills in a file of the same layout.
    attributes: Vec<Vec<usize>>,
    /// The member with the same header, and for each column its position there.
    pub twin: Option<usize>,
    pub twin_columns: Vec<usize>,
    /// Whether the columns are so much like the master's that the rows belong under them.
    pub is_next_batch: bool,
}

impl Namesakes {
    pub fn new(draft: &Draft, dataset: &Dataset, settings: &Settings) -> Result<Self> {
        let mut by_header: HashMap<&String, Vec<usize>> = HashMap::default();
        for (position, attribute) in draft.attributes.iter().enumerate() {
            attribute
                .headers
                .iter()
                .unique()
                .for_each(|header| by_header.entry(header).or_default().push(position));
        }
        let named = dataset
            .columns
            .iter()
            .map(|column| by_header.get(&names::folded(&column.name)).filter(|_| column.named));
        let mut found = Self {
            attributes: named.map(|found| found.cloned().unwrap_or_default()).collect(),
            ..Self::default()
        };

        let twin = draft
            .members
            .iter()
            .enumerate()
            .find_map(|(index, member)| Some((index, same_header(member, dataset)?)));
        if let Some((index, columns)) = twin {
            (found.twin, found.twin_columns) = (Some(index), columns);
            found.follow(draft, &draft.members[index], &found.twin_columns.clone());
        }
        for member in draft
            .members
            .iter()
            .filter(|member| !(member.dataset.file.reading.header && dataset.file.reading.header))
        {
            if !found.is_next_batch && same_layout(&member.dataset, dataset)? {
                found.follow(draft, member, &(0..dataset.columns.len()).collect_vec());
            }
        }
        if !found.is_next_batch {
            let mut attributes = found.attributes.clone();
            if let Some((column, attribute)) =
                renamed_key(draft, dataset, settings)?.filter(|&(column, attribute)| {
                    found.of(column).is_empty() && found.column_for(attribute).is_none()
                })
            {
                attributes[column].push(attribute);
            }
            let alike = dataset.columns.iter().zip(&attributes).filter(|(column, attributes)| {
                attributes
                    .iter()
                    .any(|&attribute| compatible(&column.values, &draft.attributes[attribute].values))
            });
            let (alike, specific) =
                (alike.clone().count(), alike.clone().any(|(column, _)| !is_generic(&column.name, settings)));
            // A master of headers alone has nothing but its names to offer.
            if (alike >= 2 && specific && alike * 2 >= dataset.columns.len())
                || (alike > 0 && draft.records == 0)
            {
                (found.attributes, found.is_next_batch) = (attributes, true);
            }
        }
        Ok(found)
    }

    fn follow(&mut self, draft: &Draft, member: &Member, positions: &[usize]) {
        let filled = |&position: &usize| {
            member.recipe.columns[position].mapping.filled().and_then(|id| draft.find(id))
        };
        self.attributes = positions.iter().map(|position| Vec::from_iter(filled(position))).collect();
        self.is_next_batch = true;
    }

    pub fn of(&self, column: usize) -> &[usize] {
        self.attributes.get(column).map_or(&[], Vec::as_slice)
    }

    pub fn has(&self, column: usize, attribute: usize) -> bool {
        self.of(column).contains(&attribute)
    }

    /// The first column that is named like an attribute.
    pub fn column_for(&self, attribute: usize) -> Option<usize> {
        self.attributes.iter().position(|attributes| attributes.contains(&attribute))
    }

    /// For a file of another entity, whose `Name` is not the master's `Name`.
    pub fn forget(&mut self) {
        self.attributes.clear();
    }
}

/// Whether two columns could hold one attribute, going by their types alone.
pub fn compatible(ours: &Values, theirs: &Values) -> bool {
    let (a, b) = (ours.matches_as, theirs.matches_as);
    !ours.filled
        || !theirs.filled
        || a == b
        || (a.is_date() && b.is_date())
        || (ours.base == BaseType::Text && theirs.base == BaseType::Text)
}

/// The two keys, if they look alike and one's name only adds words to the other's: `Symbol`, `ACT Symbol`.
fn renamed_key(draft: &Draft, dataset: &Dataset, settings: &Settings) -> Result<Option<(usize, usize)>> {
    let (&[column], &[attribute]) = (dataset.key(), draft.key.as_slice()) else { return Ok(None) };
    let (ours, theirs) = (&dataset.columns[column], &draft.attributes[attribute]);
    let extends = |long: &str, short: &str| {
        !is_generic(short, settings) && names::words(long).ends_with(&names::words(short))
    };
    let related = ours.named && (extends(&ours.name, &theirs.id.0) || extends(&theirs.id.0, &ours.name));
    let alike =
        related && Look::of_column(&ours.values)?.likeness(&Look::of_column(&theirs.values)?) >= LOOKS_ALIKE;
    Ok(alike.then_some((column, attribute)))
}

pub fn same_header(member: &Member, dataset: &Dataset) -> Option<Vec<usize>> {
    let earlier = &member.dataset;
    if !(earlier.file.reading.header && dataset.file.reading.header)
        || earlier.columns.len() != dataset.columns.len()
    {
        return None;
    }
    let positions: Vec<usize> =
        dataset.columns.iter().map(|column| earlier.find(&column.id)).collect::<Option<_>>()?;
    positions.iter().all_unique().then_some(positions)
}

fn same_layout(earlier: &Dataset, dataset: &Dataset) -> Result<bool> {
    let pairs = || earlier.columns.iter().zip(&dataset.columns).map(|(a, b)| (&a.values, &b.values));
    if earlier.columns.len() != dataset.columns.len() || !pairs().all(|(a, b)| compatible(a, b)) {
        return Ok(false);
    }
    let likeness = pairs()
        .filter(|(a, b)| a.filled && b.filled)
        .map(|(a, b)| Ok(Look::of_column(a)?.likeness(&Look::of_column(b)?)));
    Ok(likeness.collect::<Result<Vec<f64>>>()?.iter().all(|&likeness| likeness >= LOOKS_ALIKE))
}

/// A file with the header of an earlier one fills the attributes that the earlier one does.
pub(super) fn repeat_twin(scene: &Scene, findings: &mut Findings) -> Result<()> {
    let Some(twin) = scene.namesakes.twin.map(|twin| &scene.draft.members[twin]) else { return Ok(()) };
    let reason = format!("The file has the header of {}.", twin.dataset.name);
    for column in Scene::open_columns(findings) {
        let earlier = &twin.recipe.columns[scene.namesakes.twin_columns[column]].mapping;
        let mapping = match (earlier.filled(), earlier.kind) {
            (Some(id), _) => Mapping::to(MappingKind::Same, [id.clone()]),
            (None, MappingKind::Composite)
                if Sections::of(earlier).misfit(&scene.dataset.columns[column].values.shown)?.is_none() =>
            {
                earlier.clone()
            }
            _ => continue,
        };
        findings[column] = Some(scene.measure(column, mapping, &reason)?);
    }
    Ok(())
}
