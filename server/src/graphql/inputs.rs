//! What a person can choose about a draft, and how that is laid over their earlier choices.

use async_graphql::{InputObject, Json, MaybeUndefined, SimpleObject};
use chrono::NaiveDate;
use converge_engine::convert::Chain;
use converge_engine::master::{self, Join};
use converge_engine::merge::{Choices, ColumnChoice, JoinChoice};
use converge_engine::profile::Dataset;
use converge_engine::read::ReadOptions;
use converge_engine::reconcile::Rules;
use itertools::Itertools;

use super::enums::{ColumnType, DateOrder, DecimalMark, MappingKind, Shape};
use super::version::Series;
use crate::error::{Code, Error, Result, in_api_words};
use crate::services::{checked_description, checked_name, remapped};
use crate::store::{DraftBody, Manifest, Terms};

/// Overrides for how a file is read. What is left out is worked out from the file.
#[derive(Clone, Default, serde::Deserialize, InputObject, SimpleObject)]
#[serde(rename_all = "camelCase")]
#[graphql(name = "ReadingOverrides", input_name = "ReadingInput")]
pub struct ReadingInput {
    /// One ASCII character, `tab`, `space`, or `none` for one column.
    delimiter: Option<String>,
    /// One punctuation mark, or `none`.
    quote: Option<String>,
    /// How a quote is written inside quotes: `double` or `backslash`.
    escape: Option<String>,
    /// Such as `utf-8`, `utf-16le` or `windows-1252`.
    encoding: Option<String>,
    /// Whether the first row names the columns.
    header: Option<bool>,
    /// How many lines stand above the table.
    skip_lines: Option<u32>,
    /// Whether the last line is a trailer.
    trailer: Option<bool>,
    /// The sheet of a workbook.
    sheet: Option<String>,
    /// Whether a broken row becomes one of the dataset's `rejects`, where it would be an error.
    set_aside_bad_rows: Option<bool>,
}

impl TryFrom<ReadingInput> for ReadOptions {
    type Error = Error;

    fn try_from(input: ReadingInput) -> Result<Self> {
        let ReadingInput {
            delimiter,
            quote,
            escape,
            encoding,
            header,
            skip_lines,
            trailer,
            sheet,
            set_aside_bad_rows,
        } = input;
        let options = Self {
            delimiter,
            quote,
            escape,
            encoding,
            header,
            skip_lines: skip_lines.map(u64::from),
            trailer,
            sheet,
            set_aside_bad_rows,
        };
        options
            .check()
            .map(|()| options)
            .map_err(|cause| Code::BadRequest.because(in_api_words(&cause.to_string())))
    }
}

/// Choices about a draft. A field that is left out stays as it is, and null gives it back to the proposal.
#[derive(InputObject)]
pub struct DraftChanges {
    /// What to say of the dataset.
    description: Option<String>,
    /// Replaces all the reading overrides.
    reading: Option<ReadingInput>,
    /// The key's columns, by id. An empty list says that there is no key.
    key: MaybeUndefined<Vec<String>>,
    /// Accepts a chosen key or shape although keys repeat. Every row is kept.
    allow_repeated_keys: Option<bool>,
    /// How its rows find records. A change forgets a chosen shape.
    join: MaybeUndefined<JoinInput>,
    /// How many rows go to how many records.
    shape: MaybeUndefined<Shape>,
    /// The date that its data is as of, for the rule MOST_RECENT.
    as_of: MaybeUndefined<NaiveDate>,
    /// For a dataset's next version: whether it replaces the versions before it or adds to them.
    series: Option<Series>,
    /// For a dataset's next version: confirms that it may drop many rows, or a column.
    allow_loss: Option<bool>,
    /// Choices about single columns.
    #[graphql(default)]
    columns: Vec<ColumnChanges>,
}

/// Columns and the attributes to match them with: pairwise, or one against several. With none, the rows are appended.
#[derive(InputObject)]
pub struct JoinInput {
    /// Column ids.
    #[graphql(default)]
    columns: Vec<String>,
    /// Attribute names.
    #[graphql(default)]
    attributes: Vec<String>,
    /// Forbids matching keys that differ in case, padding, leading zeros or punctuation.
    #[graphql(default)]
    exact: bool,
    /// In place of all those: a reconciliation's rules, with attributes on the left and its columns on the right.
    rules: Option<Json<Rules>>,
}

/// Choices about one column. A field that is left out stays as it is, and null gives it back to the proposal.
#[derive(InputObject)]
pub struct ColumnChanges {
    /// The column's id.
    id: String,
    /// Its name, which an attribute that it starts takes too.
    name: MaybeUndefined<String>,
    /// Its type.
    #[graphql(name = "type")]
    kind: MaybeUndefined<ColumnType>,
    /// Its decimal mark.
    decimal_mark: MaybeUndefined<DecimalMark>,
    /// The order of its dates.
    date_order: MaybeUndefined<DateOrder>,
    /// What becomes of it.
    mapping: MaybeUndefined<MappingInput>,
}

/// What becomes of a column.
#[derive(InputObject)]
pub struct MappingInput {
    /// The kind.
    kind: MappingKind,
    /// Attribute names: one for SAME and DETERMINED, one per section for COMPOSITE, and none otherwise.
    #[graphql(default)]
    attributes: Vec<String>,
    /// For COMPOSITE: the characters between the sections. By default `_`, `-` and space.
    separators: Option<String>,
    /// A list of conversions, as in a reconciliation's rules, that its values go through first.
    conversions: Option<Json<Chain>>,
}

impl MappingInput {
    /// Only the attributes that the datasets before the one at `position` fill can fix a column or take its sections.
    pub fn resolve(&self, manifest: &Manifest, position: usize) -> Result<master::Mapping> {
        let (kind, given) = (master::MappingKind::from(self.kind), self.attributes.len());
        let (fits, needs) = match self.kind {
            MappingKind::New | MappingKind::Skip => (given == 0, "no attributes"),
            MappingKind::Same | MappingKind::Determined => (given == 1, "one attribute"),
            MappingKind::Composite => (given > 1, "two or more attributes"),
        };
        if !fits {
            return Err(Code::BadRequest.because(format!("{} takes {needs}", kind.label())));
        }
        let resolve = |name: &String| {
            if self.kind == MappingKind::Same {
                manifest.attribute_id(name)
            } else {
                earlier_attribute(manifest, position, name)
            }
        };
        let conversions = self.conversions.clone().unwrap_or_default().0;
        conversions
            .fault()
            .map_or(Ok(()), |fault| Err(Code::BadRequest.because(format!("In the conversions, {fault}"))))?;
        Ok(master::Mapping {
            conversions,
            separators: self.separators.clone(),
            ..master::Mapping::to(kind, self.attributes.iter().map(resolve).collect::<Result<Vec<_>>>()?)
        })
    }
}

pub fn checked_rules(rules: Rules) -> Result<Rules> {
    rules
        .fault()
        .map_or(Ok(rules), |fault| Err(Code::BadRequest.because(format!("The rules are not sound: {fault}"))))
}

fn earlier_attribute(manifest: &Manifest, position: usize, name: &str) -> Result<master::AttributeId> {
    let attribute = &manifest.report.attributes[manifest.attribute(name)?];
    match attribute
        .sources
        .iter()
        .any(|source| manifest.dataset_named(&source.dataset).is_ok_and(|member| member < position))
    {
        true => Ok(attribute.id.clone()),
        false => Err(Code::BadRequest.because(format!(
            "No dataset before this one fills `{name}`. Choose another attribute, or reorder the datasets"
        ))),
    }
}

/// What a field says: nothing, that the choice is withdrawn, or a new choice.
fn update<T, U>(
    choice: &mut Option<U>,
    given: &MaybeUndefined<T>,
    convert: impl FnOnce(&T) -> Result<U>,
) -> Result<()> {
    if !given.is_undefined() {
        *choice = given.value().map(convert).transpose()?;
    }
    Ok(())
}

impl DraftChanges {
    /// The reading overrides that the draft will have.
    pub fn reading(&self, body: &DraftBody) -> Result<ReadOptions> {
        self.reading.clone().map_or_else(|| Ok(body.dataset.latest.reading.clone()), TryInto::try_into)
    }

    /// Whether `apply` needs the file, to check the columns that are named.
    pub fn names_columns(&self) -> bool {
        !self.columns.is_empty() || self.key.is_value() || self.join.is_value()
    }

    pub fn apply(&self, body: &mut DraftBody, manifest: &Manifest, file: Option<&Dataset>) -> Result<()> {
        let position = manifest.dataset(body.dataset.id).unwrap_or(manifest.datasets.len());
        let id = |name: &String| {
            file.map_or(Ok(name.clone()), |file| Ok(file.columns[file.position(name)?].id.clone()))
        };
        let ids = |names: &Vec<String>| names.iter().map(id).collect::<Result<Vec<_>>>();
        body.dataset.latest.reading = self.reading(body)?;
        if let Some(description) = &self.description {
            body.dataset.description = checked_description(description.clone())?;
        }
        match &mut body.terms {
            Some(terms) => {
                *terms = Terms {
                    series: self.series.map(Into::into).or(terms.series),
                    allow_loss: self.allow_loss.unwrap_or(terms.allow_loss),
                }
            }
            None if self.series.is_none() && self.allow_loss.is_none() => {}
            None => {
                return Err(Code::BadRequest.because(
                    "This draft is no new version of a dataset, so it takes no series or allowLoss",
                ));
            }
        }
        let choices: &mut Choices = &mut body.choices;
        if !self.join.is_undefined() {
            choices.forget_shape();
            choices.join = match self.join.value() {
                None => JoinChoice::Proposed,
                Some(JoinInput { rules: Some(Json(rules)), .. }) => {
                    let attribute = |name: &String| Ok(earlier_attribute(manifest, position, name)?.0);
                    JoinChoice::On(Join::by(
                        checked_rules(rules.clone())?.renamed::<Error>([&attribute, &id])?,
                    ))
                }
                Some(join) if join.columns.is_empty() && join.attributes.is_empty() => JoinChoice::Append,
                Some(join) if Join::fits(join.columns.len(), join.attributes.len()) => JoinChoice::On(Join {
                    columns: ids(&join.columns)?,
                    attributes: join
                        .attributes
                        .iter()
                        .map(|name| earlier_attribute(manifest, position, name))
                        .try_collect()?,
                    exact: join.exact,
                    rules: None,
                }),
                Some(_) => {
                    return Err(Code::BadRequest
                        .because("A join needs as many columns as attributes, or one against several"));
                }
            };
        }
        if !self.shape.is_undefined() {
            choices.forget_shape();
            choices.shape = self.shape.value().map(|&shape| shape.into());
        }
        update(&mut choices.key, &self.key, ids)?;
        update(&mut choices.as_of, &self.as_of, |date| Ok(*date))?;
        choices.repeated_keys = self.allow_repeated_keys.unwrap_or(choices.repeated_keys);
        for column in &self.columns {
            let choice: &mut ColumnChoice = choices.columns.entry(id(&column.id)?).or_default();
            let old = choice.mapping.clone();
            choice.base.take_if(|_| !column.kind.is_undefined());
            update(&mut choice.name, &column.name, |name| checked_name(name))?;
            update(&mut choice.kind, &column.kind, |&kind| Ok(kind.into()))?;
            update(&mut choice.decimal_mark, &column.decimal_mark, |&mark| Ok(mark.into()))?;
            update(&mut choice.date_order, &column.date_order, |&order| Ok(order.into()))?;
            update(&mut choice.mapping, &column.mapping, |mapping| {
                Ok(remapped(old.as_ref(), &mapping.resolve(manifest, position)?))
            })?;
        }
        Ok(())
    }
}
