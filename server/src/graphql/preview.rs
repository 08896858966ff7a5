//! A glance at a draft's column.

use async_graphql::SimpleObject;
use converge_engine::profile;

/// A few of a column's values, and how all of them are spread.
#[derive(SimpleObject)]
pub struct ColumnPreview {
    /// The column's id.
    column: String,
    /// Up to five different values, as they are written in the file, cut to 200 characters.
    samples: Vec<String>,
    /// Whether the buckets are ranges of numbers or dates, in rising order.
    ordered: bool,
    /// Up to 12 equal ranges, or else up to 8 of the commonest values. Text whose values do not repeat has none.
    buckets: Vec<Bucket>,
}

/// One bar of a distribution.
#[derive(SimpleObject)]
pub struct Bucket {
    /// A value, or a range such as "100 to 200". A range of numbers leaves out its upper end, and one of dates includes it.
    label: String,
    /// How many rows fall in it. In a file of over 10,000 rows, a range's count may be scaled up from the seeded sample.
    rows: u64,
}

impl From<profile::Preview> for ColumnPreview {
    fn from(profile::Preview { column, samples, ordered, buckets }: profile::Preview) -> Self {
        let buckets = buckets.into_iter().map(|profile::Bucket { label, rows }| Bucket { label, rows });
        Self { column, samples, ordered, buckets: buckets.collect() }
    }
}
