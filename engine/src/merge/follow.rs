//! Follows a recipe's entry for one dataset, and checks that the data still bears it out.

use itertools::Itertools;

use super::Account;
use crate::master::{
    ColumnRecipe, DatasetRecipe, Draft, Join, Joined, Links, Mapping, MappingKind, Matches, RecipeError,
    Sections, Shape,
};
use crate::profile::{ColumnType, Dataset};
use crate::propose::{Finding, Namesakes, Scene};
use crate::settings::reaches;
use crate::table::{NO_ROW, Row};
use crate::values::{BaseType, DateOrder, DecimalMark, Format};
use crate::wording::{count, excerpt, percent};
use crate::{Engine, Error, Result, Settings};

const BY_RECIPE: &str = "The recipe says so.";

impl Engine {
    /// Gives a dataset the entry's name, types and key. It is called within `run`.
    pub fn conform(&self, dataset: &mut Dataset, entry: &DatasetRecipe, settings: &Settings) -> Result<()> {
        dataset.name.clone_from(&entry.name);
        let positions = locate(dataset, entry.columns.iter().map(|column| &column.id))?;
        if let Some(&position) = positions.iter().duplicates().next() {
            return Err(
                RecipeError::Repeated { what: "column", name: dataset.columns[position].id.clone() }.into()
            );
        }
        // Columns with no header are known by their places, which a new one could have shifted.
        if !dataset.file.reading.header && positions.len() != dataset.columns.len() {
            return Err(RecipeError::OtherWidth {
                file: dataset.label(),
                found: dataset.columns.len(),
                expected: positions.len(),
            }
            .into());
        }
        for (position, column) in positions.into_iter().zip(&entry.columns) {
            dataset.rename(position, column.name.as_deref());
            if column.mapping.kind != MappingKind::Skip {
                dataset.retype(position, checked_format(dataset, position, column)?, settings)?;
                dataset.columns[position].kind = column.kind;
                dataset.convert(position, &column.mapping.conversions, settings)?;
            }
        }
        if !entry.key.is_empty() {
            let key = self.chosen_key(dataset, locate(dataset, &entry.key)?)?;

            if let Some(faults) = key.faults(dataset).filter(|_| !entry.repeated_keys && !entry.groups_rows())
            {
                return Err(RecipeError::BrokenKey { file: dataset.label(), faults }.into());
            }
            dataset.keys = vec![key];
        }
        Ok(())
    }

    /// The entry comes back with one column for each of the file's, in the file's order.
    pub(super) fn follow(
        &self,
        draft: &Draft,
        dataset: &Dataset,
        given: &DatasetRecipe,
        settings: &Settings,
    ) -> Result<(DatasetRecipe, Joined, Account)> {
        let DatasetRecipe { mut columns, file, reading, .. } = DatasetRecipe::of(dataset);
        let positions = locate(dataset, given.columns.iter().map(|column| &column.id))?;
        for (&position, column) in positions.iter().zip(&given.columns) {
            columns[position] = column.clone();
        }
        let unlisted = (0..columns.len()).filter(|position| !positions.contains(position));
        let mut warnings = unlisted
            .map(|position| {
                format!("`{}` is not in the recipe, so it was added as NEW", columns[position].id)
            })
            .collect_vec();
        let join = given.join.clone().map(|join| join.rules.clone().map_or(join, Join::by));
        let mut entry = DatasetRecipe { columns, file, reading, join, ..given.clone() };

        let (joined, keys) = self.link(draft, dataset, &entry, settings)?;
        for (position, column) in entry.columns.iter_mut().enumerate() {
            let joins = entry
                .join
                .as_ref()
                .is_some_and(|join| join.rules.is_none() && join.columns.contains(&column.id));
            check_mapping(draft, dataset, &joined, position, joins, &mut column.mapping)?;
        }
        let namesakes = Namesakes::default();
        let scene = Scene::new(self, settings, draft, dataset, &joined, &namesakes)?;
        let measure = |(position, column): (usize, &ColumnRecipe)| {
            scene.measure(position, column.mapping.clone(), BY_RECIPE)
        };
        let findings: Vec<Finding> = entry.columns.iter().enumerate().map(measure).try_collect()?;
        for (column, Finding { mapping, evidence, .. }) in entry.columns.iter().zip(&findings) {
            let expected = if mapping.kind == MappingKind::Determined {
                settings.determined_percent
            } else {
                settings.same_name_percent
            };
            if !reaches(evidence.agreeing, evidence.compared, expected) {
                let (share, rows) =
                    (percent(evidence.agreeing, evidence.compared), count(evidence.compared, "row"));
                warnings.push(format!(
                    "`{}` is {} in the recipe, which holds in only {share} of {rows}",
                    column.id,
                    mapping.kind.label()
                ));
            }
        }
        if keys == Some(0) && dataset.rows() > 0 {
            warnings.push("The recipe's join matches no row".to_owned());
        }
        let join = keys.map(|keys| (keys, BY_RECIPE.to_owned()));
        let account =
            Account { findings, potential: scene.potential_matches(), join, warnings, ..Account::default() };
        Ok((entry, joined, account))
    }

    /// Also gives the number of keys that matched, if there is a join.
    fn link(
        &self,
        draft: &Draft,
        dataset: &Dataset,
        entry: &DatasetRecipe,
        settings: &Settings,
    ) -> Result<(Joined, Option<u64>)> {
        let incomplete = |problem: &str| {
            Error::from(RecipeError::Incomplete { file: dataset.label(), problem: problem.to_owned() })
        };
        let Some(join) = &entry.join else {
            let links = Links::unjoined(draft.records, dataset, entry.shape)?;
            if links.shape != entry.shape {
                return Err(incomplete(
                    "with no join, its shape must be ONE_TO_ONE, or MANY_TO_ONE with a key",
                ));
            }
            return Ok((Joined::new(dataset, links)?, None));
        };
        if let Some(rules) = &join.rules {
            let (_, matches, shape) = draft.reconcile(self, dataset, Some(rules), settings)?;
            if shape != entry.shape {
                return Err(incomplete(&format!(
                    "its join's rules make it {}, and its shape must say so",
                    shape.label()
                )));
            }
            return Ok((Joined::on(draft, dataset, &matches, shape)?, Some(matches.keys)));
        }
        if !Join::fits(join.columns.len(), join.attributes.len()) {
            return Err(incomplete("its join needs as many columns as attributes, or one against several"));
        }
        let attributes: Vec<usize> =
            join.attributes.iter().map(|id| draft.position(id, dataset)).try_collect()?;
        let matches = Matches::find(
            &self.planner,
            &draft.key_columns(&attributes),
            dataset,
            &locate(dataset, &join.columns)?,
            join.exact,
        )?;
        if let Some((row, cause)) = shape_fault(&matches, entry.shape).filter(|_| !entry.repeated_keys) {
            return Err(RecipeError::BrokenShape {
                file: dataset.label(),
                place: dataset.place(row),
                shape: entry.shape.label(),
                cause,
            }
            .into());
        }
        Ok((Joined::on(draft, dataset, &matches, entry.shape)?, Some(matches.keys)))
    }
}

/// A row at which a side that should have one of each key has more, and which side.
pub(super) fn shape_fault(matches: &Matches, shape: Shape) -> Option<(Row, &'static str)> {
    if let Some((_, row)) = matches.groups.repeating().next().filter(|_| !shape.has_many_rows()) {
        return Some((row, "an earlier row has the same key"));
    }
    let shared = (0..)
        .zip(&matches.row_of)
        .find(|&(record, &row)| row != NO_ROW && matches.record_of[row as usize] != record);
    shared
        .filter(|_| !shape.has_many_records())
        .map(|(_, &row)| (row, "several records have the key of this row"))
}

fn locate<'a>(dataset: &Dataset, ids: impl IntoIterator<Item = &'a String>) -> Result<Vec<usize>> {
    let reworded = |error| match error {
        Error::UnknownColumn { file, name, known } => {
            RecipeError::MissingColumn { file, id: name, known }.into()
        }
        other => other,
    };
    ids.into_iter().map(|id| dataset.position(id).map_err(reworded)).collect()
}

/// The format that the recipe asks for, if every cell fits it.
pub(super) fn checked_format(dataset: &Dataset, position: usize, entry: &ColumnRecipe) -> Result<Format> {
    let column = &dataset.columns[position];
    let base = match if entry.kind == ColumnType::Enumeration { entry.base } else { Some(entry.kind) } {
        Some(ColumnType::Numeric) => BaseType::Decimal,
        Some(ColumnType::Date) => column.tally.date_type(),
        _ => BaseType::Text,
    };
    let decimal_mark = entry.decimal_mark.unwrap_or(column.format.decimal_mark);
    let format = Format { base, decimal_mark, date_order: entry.date_order.or(column.format.date_order) };
    if format.fitting(base, &column.tally) == column.tally.values {
        return Ok(format);
    }
    let (expected, setting) = match (base, decimal_mark, format.date_order) {
        (BaseType::Decimal, DecimalMark::Comma, _) => {
            ("a number with a decimal comma", "\"type\" or \"decimalMark\"")
        }
        (BaseType::Decimal, ..) => ("a number", "\"type\""),
        (.., Some(DateOrder::DayFirst)) => ("a date with the day first", "\"type\" or \"dateOrder\""),
        (.., Some(DateOrder::MonthFirst)) => ("a date with the month first", "\"type\" or \"dateOrder\""),
        _ if column.order_is_open() => {
            ("a date until its order is known", "\"dateOrder\" to DAY_FIRST or MONTH_FIRST")
        }
        _ => ("a date", "\"type\""),
    };
    let (row, value, expected) = match format.exceptions(base, &column.raw, 1)?.pop() {
        Some((row, value)) => (row, value, expected),
        // Each cell is a number, but not all can be: they are codes such as `12E4`, or in several currencies.
        None if column.tally.has_mixed_currencies() => {
            let (row, value) = column.raw.find(1, |text| !text.is_empty())?.pop().unwrap_or_default();
            (row, value, "in the same currency as all the others")
        }
        None => return Ok(format),
    };
    let rows = column.tally.values.saturating_sub(format.fitting(base, &column.tally));
    let (file, place, value) = (dataset.label(), dataset.place(row), excerpt(&value));
    Err(RecipeError::Misfit { file, place, column: column.id.clone(), value, expected, setting, rows }.into())
}

/// Clears what the mapping's kind has no use for, and checks the rest against the data.
pub(super) fn check_mapping(
    draft: &Draft,
    dataset: &Dataset,
    joined: &Joined,
    position: usize,
    joins: bool,
    mapping: &mut Mapping,
) -> Result<()> {
    let (column, kind) = (&dataset.columns[position], mapping.kind);
    let (file, name) = (dataset.label(), column.id.clone());
    let wanted = match kind {
        MappingKind::New | MappingKind::Skip => 0..=0,
        MappingKind::Same | MappingKind::Determined => 1..=1,
        MappingKind::Composite => 2..=usize::MAX,
    };
    mapping.attributes.retain(|_| *wanted.end() > 0);
    mapping.into.take_if(|_| !matches!(kind, MappingKind::New | MappingKind::Determined));
    mapping.separators.take_if(|_| kind != MappingKind::Composite);
    if !wanted.contains(&mapping.attributes.len()) {
        let needs = if kind == MappingKind::Composite { "two or more ids" } else { "one id" };
        return Err(RecipeError::Incomplete {
            file,
            problem: format!("`{name}` is {}, which needs {needs} in \"attributes\"", kind.label()),
        }
        .into());
    }
    // A SAME column starts its attribute if the recipe lists that, and the column that did is now skipped.
    for id in mapping.attributes.iter().filter(|id| kind != MappingKind::Same || !draft.is_reserved(id)) {
        draft.position(id, dataset)?;
    }
    let is_detail = joined.is_detail(position) && !joins;
    mapping.detail = match (joined.links.shape, mapping.detail, joined.varies_at[position]) {
        (Shape::OneToOne | Shape::OneToMany, ..) => None,
        _ if kind == MappingKind::Skip => None,
        (Shape::ManyToOne, Some(false), Some(row)) => {
            return Err(RecipeError::Varies { file, place: dataset.place(row), column: name }.into());
        }
        (_, detail, _) => Some(is_detail || detail == Some(true)),
    };
    let sections = Sections::of(mapping);
    if kind == MappingKind::Composite
        && let Some((row, value)) = sections.misfit(&column.values.shown)?
    {
        let (place, value, sections) = (dataset.place(row), excerpt(&value), sections.count);
        return Err(RecipeError::BrokenComposite { file, place, column: name, value, sections }.into());
    }
    Ok(())
}
