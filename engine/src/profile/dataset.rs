//! A file's columns with their names and types.

use std::path::Path;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::role::is_named_as_code;
use super::{KeyCandidate, Role, Statistics};
use crate::convert::Chain;
use crate::export::{Field, Sheet};
use crate::names::{self, Namer};
use crate::read::RawFile;
use crate::settings::reaches;
use crate::table::{Column, Row, Table};
use crate::values::{BaseType, DateOrder, DecimalMark, Format, Tally, Values};
use crate::wording::{count, excerpt, list};
use crate::{Error, Result, Settings};

/// A text column with this share of numbers or dates was probably meant to be all of them.
const NEARLY_TYPED_PERCENT: f64 = 90.0;
const EXCEPTIONS_LISTED: usize = 3;

/// The type that users see. An enumeration is a label on top of one of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ColumnType {
    Numeric,
    String,
    Date,
    Enumeration,
}

impl ColumnType {
    pub fn of(base: BaseType) -> Self {
        match base {
            BaseType::Text => Self::String,
            BaseType::Decimal => Self::Numeric,
            BaseType::Date | BaseType::Timestamp => Self::Date,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Numeric => "Numeric",
            Self::String => "String",
            Self::Date => "Date",
            Self::Enumeration => "Enumeration",
        }
    }
}

#[derive(Clone, Debug)]
pub struct TypedColumn {
    /// How a recipe refers to it: its header, or its position as in `#3` if it has none.
    pub id: String,
    pub name: String,
    /// Whether the name came from a header.
    pub named: bool,
    pub raw: Column,
    pub tally: Tally,
    pub format: Format,
    pub values: Values,
    pub statistics: Statistics,
    pub kind: ColumnType,
    pub role: Role,
    /// What its values, statistics and role have been through. The rest is as in the file.
    pub conversions: Chain,
    /// The column before those, if there are any.
    pub unconverted: Option<Box<Self>>,
}

#[derive(Clone, Debug)]
pub struct Dataset {
    /// The file's name without its extensions, unless a recipe gives another.
    pub name: String,
    pub file: RawFile,
    pub columns: Vec<TypedColumn>,
    /// What the settings or the file's own columns say, where one column leaves it open.
    pub decimal_mark: Option<DecimalMark>,
    pub date_order: Option<DateOrder>,
    /// Best first, once they have been searched for.
    pub keys: Vec<KeyCandidate>,
}

impl TypedColumn {
    fn new(
        name: &str,
        headerless: bool,
        raw: &Column,
        tally: Tally,
        format: Format,
        settings: &Settings,
    ) -> Result<Self> {
        let values = Values::new(raw, &tally, format)?;
        let statistics = Statistics::of(&values)?;
        let few = statistics.distinct < settings.enumeration_values
            || !reaches(statistics.distinct, raw.rows() as u64, settings.enumeration_percent);
        let enumerated = few && statistics.has_repeats() && !format.base.is_date();
        Ok(Self {
            id: name.to_owned(),
            name: name.to_owned(),
            named: !name.is_empty(),
            raw: raw.clone(),
            role: Role::of(name, headerless, &values, &statistics, settings),
            kind: if enumerated { ColumnType::Enumeration } else { ColumnType::of(format.base) },
            tally,
            format,
            values,
            statistics,
            conversions: Chain::default(),
            unconverted: None,
        })
    }

    /// Whether it stays text only because nothing says if its dates put the day or the month first.
    pub fn order_is_open(&self) -> bool {
        self.format.date_order.is_none() && self.tally.order_is_open()
    }

    /// For text that is nearly all "numbers" or "dates": which of the two, and how many cells are not.
    pub fn nearly_typed(&self) -> Option<(&'static str, u64)> {
        let fitting = self.format.fitting(self.values.matches_as, &self.tally);
        let nearly = self.format.base == BaseType::Text
            && self.conversions.is_empty()
            && reaches(fitting, self.tally.values, NEARLY_TYPED_PERCENT);
        let what = if self.values.matches_as.is_date() { "dates" } else { "numbers" };
        (nearly && fitting < self.tally.values && self.tally.padded == 0)
            .then(|| (what, self.tally.values - fitting))
    }

    /// The first cells that keep a column of nearly all numbers or dates from having that type.
    pub fn exceptions(&self) -> Result<Vec<(Row, String)>> {
        match self.nearly_typed() {
            Some(_) => self.format.exceptions(self.values.matches_as, &self.raw, EXCEPTIONS_LISTED),
            None => Ok(Vec::new()),
        }
    }
}

impl Dataset {
    pub fn new(file: RawFile, settings: &Settings) -> Result<Self> {
        let table = &file.table;
        let tallies: Vec<Tally> = table.columns.par_iter().map(Tally::of).collect::<Result<_>>()?;
        // What a column leaves open is decided by the file's other columns, if they are of one mind.
        let file_mark = tallies.iter().filter_map(Tally::own_mark).all_equal_value().ok();
        let file_order = tallies.iter().filter_map(Tally::own_order).all_equal_value().ok();
        let (decimal_mark, date_order) =
            (settings.decimal_mark.or(file_mark), settings.date_order.or(file_order));
        let mut dataset = Self {
            name: stem(&file.path),
            file,
            columns: Vec::new(),
            decimal_mark,
            date_order,
            keys: Vec::new(),
        };
        let Table { names, columns } = &dataset.file.table;
        let typed =
            |((name, raw), tally): ((&String, &Column), Tally)| dataset.typed(name, raw, tally, settings);
        dataset.columns = names.par_iter().zip(columns).zip(tallies).map(typed).collect::<Result<_>>()?;
        name_columns(&mut dataset.columns);
        Ok(dataset)
    }

    /// Types one column of this file.
    pub(super) fn typed(
        &self,
        header: &str,
        raw: &Column,
        tally: Tally,
        settings: &Settings,
    ) -> Result<TypedColumn> {
        let format = tally.format(
            self.decimal_mark.unwrap_or_default(),
            self.date_order,
            is_named_as_code(header, settings),
        );
        TypedColumn::new(header, !self.file.reading.header, raw, tally, format, settings)
    }

    pub fn rows(&self) -> usize {
        self.file.table.rows()
    }

    /// The file as messages name it.
    pub fn label(&self) -> String {
        self.file.path.display().to_string()
    }

    pub fn key(&self) -> &[usize] {
        self.keys.first().map_or(&[], |key| &key.positions)
    }

    pub fn names(&self, positions: &[usize]) -> Vec<String> {
        positions.iter().map(|&position| self.columns[position].name.clone()).collect()
    }

    pub fn ids(&self, positions: &[usize]) -> Vec<String> {
        positions.iter().map(|&position| self.columns[position].id.clone()).collect()
    }

    /// The column with this id or name. Letter case and spacing count only where they must.
    pub fn find(&self, name: &str) -> Option<usize> {
        let exact =
            |of: fn(&TypedColumn) -> &String| self.columns.iter().position(|column| of(column) == name);
        exact(|column| &column.id).or_else(|| exact(|column| &column.name)).or_else(|| {
            let folded = names::folded(name);
            self.columns
                .iter()
                .positions(|column| column.named && names::folded(&column.name) == folded)
                .exactly_one()
                .ok()
        })
    }

    pub fn position(&self, name: &str) -> Result<usize> {
        const NAMES_LISTED: usize = 30;
        self.find(name).ok_or_else(|| Error::UnknownColumn {
            file: self.label(),
            name: name.to_owned(),
            known: list(
                self.columns.iter().take(NAMES_LISTED).map(|column| format!("`{}`", excerpt(&column.id))),
            ),
        })
    }

    /// Gives a column the name that a person chose, if they chose one.
    pub(crate) fn rename(&mut self, position: usize, name: Option<&str>) {
        if let Some(name) = name {
            (self.columns[position].name, self.columns[position].named) = (name.to_owned(), true);
        }
    }

    /// The rows as they are written in the file.
    pub fn sheet(&self) -> Sheet {
        Sheet::new("rows", self.columns.iter().map(|column| Field::text(&column.name, column.raw.clone())))
    }

    /// Reads one column again under another format.
    pub fn retype(&mut self, position: usize, format: Format, settings: &Settings) -> Result<()> {
        let old = &self.columns[position];
        if old.format != format {
            let header = &self.file.table.names[position];
            let new = TypedColumn::new(
                header,
                !self.file.reading.header,
                &old.raw,
                old.tally.clone(),
                format,
                settings,
            )?;
            self.columns[position] =
                TypedColumn { id: old.id.clone(), name: old.name.clone(), named: old.named, ..new };
        }
        Ok(())
    }

    /// Converts a column that has its final type.
    pub(crate) fn convert(
        &mut self,
        position: usize,
        conversions: &Chain,
        settings: &Settings,
    ) -> Result<()> {
        let column = &mut self.columns[position];
        if let Some(fault) = conversions.fault() {
            return Err(Error::Rules(format!("in the conversions of `{}`, {fault}", column.id)));
        }
        if !conversions.is_empty() {
            column.unconverted = Some(Box::new(column.clone()));
            (column.values, column.conversions) =
                (conversions.of_values(&column.values)?, conversions.clone());
            column.statistics = Statistics::of(&column.values)?;
            column.role = Role::of(&column.name, !column.named, &column.values, &column.statistics, settings);
        }
        Ok(())
    }

    /// Where a row is, for a message: `line 12`, or `row 11` if the file has no lines.
    pub fn place(&self, row: Row) -> String {
        self.file.line_of(row).map_or_else(|| format!("row {}", row + 1), |line| format!("line {line}"))
    }

    /// What a reader of the results should know about this file and its key.
    pub fn warnings(&self) -> Result<Vec<String>> {
        let mut warnings = self.reading_warnings()?;
        match self.keys.first() {
            None if self.rows() > 0 => {
                warnings.push("No key tells the rows apart. Every row is kept".to_owned())
            }
            Some(key) => warnings.extend(key.warning(self)),
            None => {}
        }
        Ok(warnings)
    }

    /// The warnings about its lines and types alone.
    pub fn reading_warnings(&self) -> Result<Vec<String>> {
        let mut warnings = self.file.warnings.clone();
        for column in &self.columns {
            let name = &column.name;
            if column.order_is_open() {
                warnings.push(format!(
                    "`{name}` stays text, because its values could be dates in more than one order. \
                     Say which with --date-order day-first or month-first"
                ));
            }
            // With another separator than the comma, the file may well come from where that is the decimal mark.
            let is_grouped = column.tally.mark_is_open()
                && column.tally.plain < column.tally.values
                && column.format.decimal_mark == DecimalMark::Point;
            if is_grouped && self.decimal_mark.is_none() && self.file.reading.delimiter != "," {
                warnings.push(format!("`{name}` was read with commas between thousands. If they are decimal commas, set --decimal-mark comma"));
            }
            if column.tally.rounded > 0
                && column.format.base == BaseType::Decimal
                && column.values.extent.scale == 0
            {
                warnings.push(format!("`{name}` has long numbers with an exponent, such as a spreadsheet makes of ids. Their last digits may be lost"));
            }
            let exceptions = column.exceptions()?;
            if let Some((what, others)) = column.nearly_typed().filter(|_| !exceptions.is_empty()) {
                let examples = exceptions
                    .iter()
                    .unique_by(|(_, text)| text)
                    .map(|(row, text)| format!("`{}` in {}", excerpt(text), self.place(*row)));
                warnings.push(format!(
                    "`{name}` is text: it holds {what} but for {}, such as {}",
                    count(others, "cell"),
                    list(examples)
                ));
            }
        }
        Ok(warnings)
    }
}

/// Headers keep their names where they can. The other columns become `Date 1`, `String 2` and so on.
fn name_columns(columns: &mut [TypedColumn]) {
    let headers =
        columns.iter().filter(|column| column.named).map(|column| column.name.clone()).collect_vec();
    let mut namer = Namer::default();
    for (column, name) in columns.iter_mut().filter(|column| column.named).zip(names::distinct(&headers)) {
        column.name = namer.claim(&name);
        column.id.clone_from(&column.name);
    }
    let mut seen = [0; 4];
    for (position, column) in columns.iter_mut().enumerate().filter(|(_, column)| !column.named) {
        seen[column.kind as usize] += 1;
        column.name = namer.claim(&format!("{} {}", column.kind.label(), seen[column.kind as usize]));
        column.id = namer.claim(&format!("#{}", position + 1));
    }
}

/// A file's name without its extensions.
pub fn stem(path: &Path) -> String {
    let packed = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let path = if packed { &path.with_extension("") } else { path };
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
