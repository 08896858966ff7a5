//! Proposes a dataset's entry in the recipe, around the choices that a person has made.

use itertools::Itertools;

use super::follow::{check_mapping, checked_format, shape_fault};
use super::{Account, Choices, JoinChoice, Problem, ProblemKind};
use crate::master::{
    ColumnRecipe, DatasetRecipe, Draft, Join, Joined, Mapping, MappingKind, RecipeError, Shape,
};
use crate::profile::{ColumnType, Dataset};
use crate::propose::{Finding, Given, Namesakes, Proposal, Scene, Steer, same_header, type_doubt};
use crate::wording::count;
use crate::{Engine, Error, Result, Settings, names};

impl Engine {
    /// Gives a dataset the chosen names, types and key. With no key chosen, up to `keys` are found.
    pub(super) fn prepare(
        &self,
        dataset: &mut Dataset,
        choices: &Choices,
        keys: usize,
        settings: &Settings,
    ) -> Result<Vec<Problem>> {
        let mut problems = Vec::new();
        for (id, choice) in &choices.columns {
            let Some(position) = dataset.find(id) else { continue };
            dataset.rename(position, choice.name.as_deref());
            let found = ColumnRecipe::of(&dataset.columns[position]);
            let is_open = choice.date_order.is_some() && dataset.columns[position].order_is_open();
            let wanted = ColumnRecipe {
                kind: choice.kind.unwrap_or(if is_open { ColumnType::Date } else { found.kind }),
                base: choice.base.or(Some(ColumnType::of(dataset.columns[position].format.base))),
                decimal_mark: choice.decimal_mark,
                date_order: choice.date_order,
                ..found
            };
            match checked_format(dataset, position, &wanted) {
                Ok(format) => {
                    dataset.retype(position, format, settings)?;
                    let column = &mut dataset.columns[position];
                    column.kind = choice.kind.unwrap_or(column.kind);
                }
                Err(Error::Recipe(RecipeError::Misfit { place, value, expected, rows, .. })) => problems
                    .push(Problem {
                        kind: ProblemKind::TypeMisfit,
                        column: Some(id.clone()),
                        rows: Some(rows),
                        message: format!(
                            "{} of `{id}` will not fit the type: `{value}` in {place} is not {expected}",
                            count(rows, "value")
                        ),
                    }),
                Err(error) => return Err(error),
            }
            choice
                .mapping
                .iter()
                .try_for_each(|mapping| dataset.convert(position, &mapping.conversions, settings))?;
        }
        match choices
            .key
            .as_ref()
            .and_then(|key| key.iter().map(|id| dataset.find(id)).collect::<Option<Vec<_>>>())
        {
            None => self.find_keys(dataset, settings, keys)?,
            Some(positions) if positions.is_empty() => dataset.keys.clear(),
            Some(positions) => {
                let key = self.chosen_key(dataset, positions)?;
                let is_excused = choices.repeated_keys || choices.shape.is_some_and(Shape::has_many_rows);
                problems.extend(key.faults(dataset).filter(|_| !is_excused).map(|faults| Problem {
                    kind: ProblemKind::KeyNotUnique,
                    column: None,
                    rows: Some(key.repeated_rows + key.empty_rows),
                    message: format!(
                        "The key {faults}. Choose another key, or allow repeated keys to keep every row"
                    ),
                }));
                dataset.keys = vec![key];
            }
        }
        Ok(problems)
    }

    /// The proposal, once the dataset has been through the conversions that make its columns SAME as attributes.
    /// A file with the header of an earlier one is converted and joined as that was.
    fn propose_converted(
        &self,
        draft: &Draft,
        dataset: &mut Dataset,
        choices: &Choices,
        steer: &mut Steer,
        settings: &Settings,
    ) -> Result<Proposal> {
        let is_open = |dataset: &Dataset, position: usize| {
            choices.columns.get(&dataset.columns[position].id).is_none_or(|choice| choice.mapping.is_none())
        };
        if let Some((twin, positions)) =
            draft.members.iter().find_map(|member| Some((&member.recipe, same_header(member, dataset)?)))
        {
            for (position, earlier) in positions.into_iter().enumerate() {
                if is_open(dataset, position) {
                    dataset.convert(position, &twin.columns[earlier].mapping.conversions, settings)?;
                }
            }
            if choices.join == JoinChoice::Proposed {
                steer.join = twin.join.as_ref().and_then(|join| join.rules.clone()).map(Given::Rules);
            }
        }
        let plain = self.propose(draft, dataset, steer, settings)?;
        let found =
            plain.conversions.iter().filter(|(position, _)| is_open(dataset, *position)).collect_vec();
        if found.is_empty() {
            return Ok(plain);
        }
        let mut converted = dataset.clone();
        found.iter().try_for_each(|(position, chain)| converted.convert(*position, chain, settings))?;
        let by_rules = plain.join.as_ref().and_then(|join| join.rules.clone()).map(Given::Rules);
        let known = by_rules.map(|join| Steer { join: Some(join), lists_joins: false, ..*steer });
        let mut proposal = self.propose(draft, &converted, known.as_ref().unwrap_or(steer), settings)?;
        if found.iter().any(|(position, _)| proposal.findings[*position].mapping.kind != MappingKind::Same) {
            return Ok(plain);
        }
        if known.is_some() {
            proposal.leads = plain.leads;
        }
        *dataset = converted;
        Ok(proposal)
    }

    pub(super) fn choose(
        &self,
        draft: &Draft,
        dataset: &mut Dataset,
        choices: &Choices,
        lists_joins: bool,
        settings: &Settings,
    ) -> Result<(DatasetRecipe, Joined, Account)> {
        let mut steer = Steer { lists_joins, ..steer(draft, dataset, choices) };
        let Proposal { join, leads, joined, mut findings, potential, twin, warning, .. } =
            self.propose_converted(draft, dataset, choices, &mut steer, settings)?;
        let dataset = &*dataset;
        let doubt = warning.clone().or_else(|| weighty_doubt(dataset, &findings));
        for (column, finding) in dataset.columns.iter().zip(&mut findings) {
            // A type that was left open is the likely cause of any doubt about the mapping, so it comes first.
            if choices.columns.get(&column.id).is_none_or(|choice| choice.kind.is_none()) {
                finding.doubt = type_doubt(column).or(finding.doubt.take());
            }
        }
        let mut entry =
            DatasetRecipe { shape: joined.links.shape, as_of: choices.as_of, ..DatasetRecipe::of(dataset) };
        let mut account = Account {
            findings,
            potential,
            leads,
            warnings: Vec::from_iter(warning),
            doubt,
            ..Account::default()
        };
        if let Some(join) = join {
            let attributes =
                join.attributes.iter().map(|&attribute| draft.attributes[attribute].id.clone()).collect();
            let exact = matches!(steer.join, Some(Given::Keys { exact: true, .. }));
            entry.join =
                Some(Join { columns: dataset.ids(&join.columns), attributes, exact, rules: join.rules });
            let fault = shape_fault(&join.matches, join.shape);
            entry.repeated_keys |= fault.is_some();
            account.problems.extend(fault.filter(|_| choices.shape.is_some() && !choices.repeated_keys).map(
                |(row, cause)| Problem {
                    kind: ProblemKind::ShapeBroken,
                    column: None,
                    rows: None,
                    message: format!(
                        "The join is not {}: in {}, {cause}. Choose another shape, or allow repeated keys",
                        join.shape.label(),
                        dataset.place(row)
                    ),
                },
            ));
            let smaller = |twin: &usize| dataset.rows().min(draft.members[*twin].dataset.rows()) as u64;
            account.supersedes = twin.filter(|twin| join.matches.rows * 2 > smaller(twin));
            account.join = Some((join.matches.keys, join.reason));
        }
        entry.repeated_keys |= choices.repeated_keys;
        self.override_mappings(draft, dataset, &joined, choices, &mut account, settings)?;
        for ((column, finding), typed) in
            entry.columns.iter_mut().zip(&account.findings).zip(&dataset.columns)
        {
            column.mapping = Mapping { conversions: typed.conversions.clone(), ..finding.mapping.clone() };
            column.name = choices.columns.get(&column.id).and_then(|choice| choice.name.clone());
            // Said outright, so that next month's file cannot quietly move a column out of the master.
            if entry.shape.has_many_rows() && column.mapping.kind != MappingKind::Skip {
                column.mapping.detail.get_or_insert(false);
            }
        }
        Ok((entry, joined, account))
    }

    fn override_mappings(
        &self,
        draft: &Draft,
        dataset: &Dataset,
        joined: &Joined,
        choices: &Choices,
        account: &mut Account,
        settings: &Settings,
    ) -> Result<()> {
        let chosen = choices
            .columns
            .iter()
            .filter_map(|(id, choice)| Some((dataset.find(id)?, adapted(draft, choice.mapping.clone()?)?)))
            .collect_vec();
        if chosen.is_empty() {
            return Ok(());
        }
        let namesakes = Namesakes::default();
        let scene = Scene::new(self, settings, draft, dataset, joined, &namesakes)?;
        for (position, mut mapping) in chosen {
            let proposed = &mut account.findings[position];
            if choices.was_first && mapping.kind == MappingKind::New {
                let starts = matches!(proposed.mapping.kind, MappingKind::New | MappingKind::Determined);
                proposed.mapping.into = mapping.into.filter(|_| starts);
                continue;
            }
            // Only a column that is joined on is proposed as SAME where the rest are details.
            let joins = proposed.mapping.kind == MappingKind::Same;
            match check_mapping(draft, dataset, joined, position, joins, &mut mapping) {
                Ok(())
                    if (mapping.kind, &mapping.attributes, mapping.is_detail())
                        == (
                            proposed.mapping.kind,
                            &proposed.mapping.attributes,
                            proposed.mapping.is_detail(),
                        ) =>
                {
                    (proposed.mapping, proposed.doubt) = (mapping, None);
                }
                Ok(()) => *proposed = scene.measure(position, mapping, "It was chosen by a person.")?,
                Err(Error::Recipe(error)) => account.problems.push(Problem {
                    kind: ProblemKind::MappingBroken,
                    column: Some(dataset.columns[position].id.clone()),
                    rows: None,
                    message: error.to_string(),
                }),
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

/// A doubt on which the master's values depend. A derived column, or one that stays text, keeps its own either way.
fn weighty_doubt(dataset: &Dataset, findings: &[Finding]) -> Option<String> {
    dataset.columns.iter().zip(findings).find_map(|(column, finding)| {
        let doubt = match finding.mapping.kind {
            _ if column.order_is_open() => type_doubt(column),
            MappingKind::Determined => None,
            _ => finding.doubt.clone(),
        };
        Some(format!("`{}`: {}", column.name, doubt?))
    })
}

fn steer(draft: &Draft, dataset: &Dataset, choices: &Choices) -> Steer {
    let columns = |ids: &[String]| ids.iter().map(|id| dataset.find(id)).collect::<Option<Vec<_>>>();
    let named = |name: &String| {
        draft
            .attributes
            .iter()
            .position(|attribute| attribute.id.0 == *name || attribute.headers.contains(&names::folded(name)))
    };
    if let JoinChoice::On(Join { rules: Some(rules), columns: own, attributes, .. }) = &choices.join {
        let is_whole = columns(own).is_some() && attributes.iter().all(|id| draft.find(id).is_some());
        return Steer { join: is_whole.then(|| Given::Rules(rules.clone())), ..Steer::default() };
    }
    let (columns, attributes, exact) = match &choices.join {
        JoinChoice::On(join) => {
            (columns(&join.columns), join.attributes.iter().map(|id| draft.find(id)).collect(), join.exact)
        }
        JoinChoice::Named(names) => (columns(names), names.iter().map(named).collect(), false),
        JoinChoice::Proposed | JoinChoice::Append => (None, None, false),
    };
    let keys: Option<(Vec<_>, Vec<_>)> = columns.zip(attributes);
    let keys = keys.filter(|(columns, attributes)| Join::fits(columns.len(), attributes.len()));
    Steer {
        join: keys.map(|(columns, attributes)| Given::Keys { columns, attributes, exact }),
        append: choices.join == JoinChoice::Append,
        shape: choices.shape,
        lists_joins: false,
    }
}

/// The mapping as it must be among the attributes that there are now, which can be others than
/// when it was chosen. A column still fills the attribute that it did, whichever dataset starts that.
fn adapted(draft: &Draft, mapping: Mapping) -> Option<Mapping> {
    let is_whole = mapping.attributes.iter().all(|id| draft.find(id).is_some());
    let (kind, attributes, into) = match (mapping.filled().cloned(), mapping.kind) {
        (Some(id), _) if draft.find(&id).is_some() => (MappingKind::Same, vec![id], None),
        (Some(id), MappingKind::Same) if !draft.is_reserved(&id) => return None,
        (Some(id), _) if !is_whole => (MappingKind::New, Vec::new(), Some(id)),
        _ => return is_whole.then_some(mapping),
    };
    Some(Mapping { kind, attributes, into, ..mapping })
}
