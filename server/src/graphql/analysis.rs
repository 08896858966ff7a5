//! What a file is and how it merges, the same for a draft and for an accepted dataset.

use async_graphql::{Json, Object, SimpleObject};
use converge_engine::convert::Chain;
use converge_engine::merge::{self, ColumnReport, DatasetReport};
use converge_engine::reconcile::Rules;
use converge_engine::{Example, profile};

use super::enums::{ColumnType, DateOrder, DecimalMark, MappingKind, Shape};
use super::light_cost;
use super::page::{Page, Window};
use crate::error::{Result, in_api_words};
use crate::limits::DEFAULT_PAGE;

pub struct Analysis<'a>(pub &'a DatasetReport);

impl Analysis<'_> {
    /// Not every stored report has the ids of a key's or a join's columns, but each has their names.
    fn ids(&self, stored: &[String], names: &[String]) -> Vec<String> {
        let id = |name: &String| {
            Some(self.0.profile.columns.iter().find(|it| it.profile.name == *name)?.profile.id.clone())
        };
        if stored.is_empty() { names.iter().filter_map(id).collect() } else { stored.to_vec() }
    }
}

/// What a file is, and how it merges, with the evidence.
#[Object(name = "Proposal")]
impl<'a> Analysis<'a> {
    /// How many rows of data it has.
    async fn row_count(&self) -> u64 {
        self.0.profile.rows
    }

    /// How it was read.
    async fn reading(&self) -> Reading {
        let reading = self.0.profile.reading.clone();
        let left_out = reading.left_out.into_iter().map(|line| LeftOutLine {
            line: line.line,
            reason: line.reason.to_string(),
            text: line.text,
        });
        Reading {
            summary: self.0.profile.summary(),
            header: reading.header,
            delimiter: reading.delimiter,
            quote: reading.quote,
            encoding: reading.encoding,
            sheets: if reading.sheets.is_empty() {
                Vec::from_iter(reading.sheet.clone())
            } else {
                reading.sheets
            },
            sheet: reading.sheet,
            left_out: left_out.collect(),
            left_out_count: reading.left_out_count,
        }
    }

    /// The names of its key's columns. Empty if it has no key.
    async fn primary_key(&self) -> &[String] {
        &self.0.profile.primary_key
    }

    /// Its key, and in a draft up to four others. Each was checked on all rows.
    async fn key_candidates(&self) -> Vec<KeyCandidate> {
        let candidate = |key: profile::KeyCandidate| KeyCandidate {
            column_ids: self.ids(&key.column_ids, &key.columns),
            columns: key.columns,
            unique: key.unique,
            repeated_rows: key.repeated_rows,
            empty_rows: key.empty_rows,
            offending_rows: key.offenders.iter().map(|offender| offender.row).collect(),
            reason: key.reason,
        };
        self.0.profile.key_candidates.iter().cloned().map(candidate).collect()
    }

    /// How its rows find records. Null if none does.
    async fn join(&self) -> Option<Join> {
        self.0.join.clone().map(|join| Join {
            column_ids: self.ids(&join.column_ids, &join.columns),
            columns: join.columns,
            attributes: join.attributes,
            shape: join.shape.into(),
            matched_rows: join.matched_rows,
            matched_keys: join.matched_keys,
            reason: join.reason,
            rules: join.rules.map(Json),
        })
    }

    /// Up to five joins that the search found, best first, whichever a person has chosen since. Each was counted on all rows.
    async fn join_candidates(&self) -> Vec<JoinCandidate> {
        let candidate = |found: merge::JoinCandidate| {
            let merge::JoinCandidate { column_ids, columns, attributes, matched_keys, reason } = found;
            JoinCandidate { column_ids, columns, attributes, matched_keys, reason }
        };
        self.0.join_candidates.iter().cloned().map(candidate).collect()
    }

    /// How many records its rows add.
    async fn new_record_count(&self) -> u64 {
        self.0.new_records
    }

    /// How many of its rows are kept as details.
    async fn detail_count(&self) -> u64 {
        self.0.details
    }

    /// The name of the dataset of which it is a later export, and over which its values win.
    async fn supersedes(&self) -> Option<&str> {
        self.0.supersedes.as_deref()
    }

    /// What a person should look at.
    async fn warnings(&self) -> Vec<String> {
        self.0.profile.warnings.iter().map(|warning| in_api_words(warning)).collect()
    }

    /// Its columns, in the file's order.
    #[graphql(complexity = "light_cost(first, child_complexity)")]
    async fn columns(
        &self,
        #[graphql(default_with = "DEFAULT_PAGE")] first: u32,
        after: Option<String>,
        #[graphql(default)] offset: u32,
    ) -> Result<Page<Column<'a>>> {
        let all = &self.0.profile.columns;
        Ok(Window::new(("columns", &self.0.name, all.len()), 0, first, after, offset)?
            .of(all.len(), |position| Column { dataset: self.0, report: &all[position] }))
    }
}

/// How a file was read.
#[derive(SimpleObject)]
pub struct Reading {
    /// Its size and dialect, as sentences.
    summary: String,
    /// Whether its first row names the columns.
    header: bool,
    /// What separates its cells. A comma where the format has nothing of the kind.
    delimiter: String,
    /// What quotes them.
    quote: Option<String>,
    /// Such as UTF-8.
    encoding: String,
    /// The sheet, if it is a workbook.
    sheet: Option<String>,
    /// The names of all the workbook's sheets. Empty for any other file.
    sheets: Vec<String>,
    /// The first 100 lines that are no rows, and the trailer.
    left_out: Vec<LeftOutLine>,
    /// How many such lines there are.
    left_out_count: u64,
}

/// A line that is neither the header nor a row.
#[derive(SimpleObject)]
pub struct LeftOutLine {
    /// Its number, from 1.
    line: u64,
    /// Such as "title" or "trailer".
    reason: String,
    /// Its start.
    text: String,
}

/// Columns that tell a dataset's rows apart, or nearly.
#[derive(SimpleObject)]
pub struct KeyCandidate {
    /// Their ids.
    column_ids: Vec<String>,
    /// Their names.
    columns: Vec<String>,
    /// Whether every row has a key of its own.
    unique: bool,
    /// How many rows repeat an earlier row's key.
    repeated_rows: u64,
    /// How many rows have none.
    empty_rows: u64,
    /// The first of either kind, from 1.
    offending_rows: Vec<u32>,
    /// Why it ranks where it does.
    reason: String,
}

/// How a dataset's rows find records.
#[derive(SimpleObject)]
pub struct Join {
    /// The ids of its columns.
    column_ids: Vec<String>,
    /// The names of its columns.
    columns: Vec<String>,
    /// The names of the attributes that they are matched with.
    attributes: Vec<String>,
    /// How many rows go to how many records.
    shape: Shape,
    /// How many rows found a record.
    matched_rows: u64,
    /// How many distinct keys both sides have.
    matched_keys: u64,
    /// How they were matched, and why that is no accident.
    reason: String,
    /// Where no key joins: the rules that do, with attributes on the left. Its columns and attributes are then not pairwise.
    rules: Option<Json<Rules>>,
}

/// A way in which a dataset's rows could find records. `columnIds` and `attributes` make a JoinInput.
#[derive(SimpleObject)]
pub struct JoinCandidate {
    /// The ids of its columns.
    column_ids: Vec<String>,
    /// Their names.
    columns: Vec<String>,
    /// The names of the attributes that they would be matched with.
    attributes: Vec<String>,
    /// How many distinct keys both sides have.
    matched_keys: u64,
    /// Why it is sound, or that it may be an accident.
    reason: String,
}

pub struct Column<'a> {
    pub dataset: &'a DatasetReport,
    pub report: &'a ColumnReport,
}

/// A column of a file.
#[Object]
impl Column<'_> {
    /// Its header, or its position as in `#3` if it has none. Mutations name a column by this.
    async fn id(&self) -> &str {
        &self.report.profile.id
    }

    /// Its name: the header, a person's choice, or one after the attribute that it fills.
    async fn name(&self) -> &str {
        &self.report.profile.name
    }

    /// Its type.
    #[graphql(name = "type")]
    async fn kind(&self) -> ColumnType {
        self.report.profile.kind.into()
    }

    /// Whether it is part of the key.
    async fn is_key(&self) -> bool {
        self.dataset.profile.primary_key.contains(&self.report.profile.name)
    }

    /// Its decimal mark, if that is a comma.
    async fn decimal_mark(&self) -> Option<DecimalMark> {
        self.report.profile.decimal_mark.map(Into::into)
    }

    /// The order of its dates, if their spelling needs one.
    async fn date_order(&self) -> Option<DateOrder> {
        self.report.profile.date_order.map(Into::into)
    }

    /// Its counts and range.
    async fn statistics(&self) -> Statistics {
        let found = self.report.profile.statistics.clone();
        let most_frequent = found
            .most_frequent
            .into_iter()
            .map(|top| Frequency { value: top.value, rows: top.rows })
            .collect();
        Statistics {
            empty: found.empty,
            distinct: found.distinct,
            distinct_is_estimate: found.distinct_is_estimate,
            min: found.min,
            max: found.max,
            most_frequent,
        }
    }

    /// What becomes of it, and why.
    async fn mapping(&self) -> Mapping {
        let mapping = self.report.mapping.clone();
        let example = |Example { row, key, value, expected }| Disagreement { row, key, value, expected };
        Mapping {
            kind: mapping.kind.into(),
            attributes: mapping.attributes,
            starts: mapping.into,
            detail: mapping.detail,
            conversions: Json(mapping.conversions),
            compared: mapping.evidence.compared,
            agreeing: mapping.evidence.agreeing,
            disagreements: mapping.evidence.examples.into_iter().map(example).collect(),
            reason: mapping.evidence.reason,
            doubt: mapping.doubt,
        }
    }

    /// The names of the attributes that it may be, best first. A proposal ranks those that were there before its dataset, and a comparison all.
    async fn potential_matches(&self) -> &[String] {
        &self.report.potential_matches
    }
}

/// The counts and range of a column.
#[derive(SimpleObject)]
pub struct Statistics {
    /// How many cells are empty.
    empty: u64,
    /// How many different values there are.
    distinct: u64,
    /// Whether that is an estimate, within about 1%.
    distinct_is_estimate: bool,
    /// The least value.
    min: Option<String>,
    /// The greatest.
    max: Option<String>,
    /// The commonest of the values that repeat.
    most_frequent: Vec<Frequency>,
}

/// A value that repeats.
#[derive(SimpleObject)]
pub struct Frequency {
    /// The value.
    value: String,
    /// How many rows have it.
    rows: u64,
}

/// What becomes of a column, with the evidence from all joined rows.
#[derive(SimpleObject)]
pub struct Mapping {
    /// The kind.
    kind: MappingKind,
    /// The names of the attributes that it fills or, for DETERMINED, of the one that fixes it.
    attributes: Vec<String>,
    /// The name of the attribute that it starts, if it does.
    starts: Option<String>,
    /// Whether only the details hold it, because it varies within a record.
    detail: bool,
    /// The list of conversions that its values go through first.
    conversions: Json<Chain>,
    /// How many joined rows have both values.
    compared: u64,
    /// How many of those agree.
    agreeing: u64,
    /// The first that do not.
    disagreements: Vec<Disagreement>,
    /// The reason, in words. Names stand in backticks.
    reason: String,
    /// Why a person should look at the column, in one sentence. Null if the suggestion is safe, or they chose the mapping.
    doubt: Option<String>,
}

/// A row that speaks against a mapping.
#[derive(SimpleObject)]
pub struct Disagreement {
    /// The row, from 1.
    row: u32,
    /// Its record's key.
    key: String,
    /// What the row has.
    value: String,
    /// What the master, or the lookup table, has.
    expected: String,
}
