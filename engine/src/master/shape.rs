//! How many rows of a dataset go to how many records.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Shape {
    #[default]
    OneToOne,
    OneToMany,
    ManyToOne,
    ManyToMany,
}

impl Shape {
    pub fn has_many_rows(self) -> bool {
        matches!(self, Self::ManyToOne | Self::ManyToMany)
    }

    pub fn has_many_records(self) -> bool {
        matches!(self, Self::OneToMany | Self::ManyToMany)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::OneToOne => "one to one",
            Self::OneToMany => "one to many",
            Self::ManyToOne => "many to one",
            Self::ManyToMany => "many to many",
        }
    }

    pub fn effect(self) -> &'static str {
        match self {
            Self::OneToOne => "Each row fills one record, and a row that finds none becomes a record.",
            Self::OneToMany => {
                "Each row enriches all its records, and a row that finds none is kept as a detail."
            }
            Self::ManyToOne => {
                "Each record takes the columns that are constant in its rows, and the rows are kept as its details."
            }
            Self::ManyToMany => "The rows are kept as details, and fill nothing.",
        }
    }
}
