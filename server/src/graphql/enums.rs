//! The engine's enumerations, with their meaning for callers.

use async_graphql::Enum;

/// A column's or attribute's type.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "converge_engine::profile::ColumnType")]
pub enum ColumnType {
    /// Exact decimals.
    Numeric,
    /// Any text.
    String,
    /// Dates, with or without a time.
    Date,
    /// Few distinct values, of text or numbers.
    Enumeration,
}

/// What becomes of a column.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "converge_engine::master::MappingKind")]
pub enum MappingKind {
    /// It starts an attribute.
    New,
    /// It fills one attribute.
    Same,
    /// Its sections fill several attributes.
    Composite,
    /// One attribute fixes its value. It starts a derived attribute.
    Determined,
    /// It is left out.
    Skip,
}

/// How many rows go to how many records.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "converge_engine::master::Shape")]
pub enum Shape {
    /// Each row fills one record. A row that finds none becomes a record.
    OneToOne,
    /// Each row enriches all its records. A row that finds none is a detail.
    OneToMany,
    /// A record takes the columns that are constant in its rows, which are its details.
    ManyToOne,
    /// The rows are details, and fill nothing.
    ManyToMany,
}

/// Whether dates such as 03/04/2024 put the day or the month first.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "converge_engine::values::DateOrder")]
pub enum DateOrder {
    /// 3 April.
    DayFirst,
    /// March 4.
    MonthFirst,
}

/// What stands before a number's fraction.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "converge_engine::values::DecimalMark")]
pub enum DecimalMark {
    /// As in 1,234.5.
    Point,
    /// As in 1.234,5.
    Comma,
}

/// A test of a cell. An empty cell passes only EMPTY and NOT_EQUALS.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Enum)]
#[graphql(remote = "converge_engine::browse::Operator")]
pub enum Operator {
    /// Means the same as any of the values. A day equals every time in it.
    Equals,
    /// Means the same as none of the values.
    NotEquals,
    /// Is written exactly as any of the values.
    Is,
    /// Contains the text, in any case.
    Contains,
    /// Starts with the text, in any case.
    StartsWith,
    /// Numbers compare by value, dates by time, and text without case.
    Less,
    /// As LESS, or equal.
    LessOrEqual,
    /// The opposite of LESS_OR_EQUAL.
    Greater,
    /// The opposite of LESS.
    GreaterOrEqual,
    /// Has no value.
    Empty,
    /// Has a value.
    NotEmpty,
}

/// The kind of file that an export is.
#[derive(Clone, Copy, Default, PartialEq, Eq, Enum)]
#[graphql(remote = "converge_engine::export::Format")]
pub enum ExportFormat {
    /// UTF-8, with text guarded against running as a formula.
    #[default]
    Csv,
    /// With exact types.
    Parquet,
    /// An Excel workbook, of up to 1,048,575 rows.
    Xlsx,
}

/// How the data fails to bear out a choice.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "converge_engine::merge::ProblemKind")]
pub enum ProblemKind {
    /// Some values will not fit the chosen type.
    TypeMisfit,
    /// The chosen key repeats, or is empty in some rows.
    KeyNotUnique,
    /// Keys repeat on a side where the chosen shape expects one of each.
    ShapeBroken,
    /// The chosen mapping cannot be followed.
    MappingBroken,
    /// A new version would drop many rows or a column. Set `allowLoss`, or make the dataset BATCHES.
    LossUnconfirmed,
}

/// What happened to a record.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "converge_engine::browse::ChangeKind")]
pub enum ChangeKind {
    /// It is new.
    Added,
    /// At least one of its values differs.
    Changed,
    /// It is gone.
    Deleted,
}

/// Which value an attribute takes where several datasets give one. Priority breaks every tie.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
pub enum SurvivorshipRule {
    /// The dataset with the highest priority.
    Priority,
    /// The dataset with the latest `asOf` date.
    MostRecent,
    /// The value that the most columns give.
    MostFrequent,
    /// The longest value.
    Longest,
    /// The attribute's own order of datasets.
    Order,
}
