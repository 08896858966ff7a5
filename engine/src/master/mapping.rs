//! What becomes of one column.

use serde::{Deserialize, Serialize};

use super::AttributeId;
use crate::convert::Chain;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum MappingKind {
    #[default]
    New,
    Same,
    Composite,
    Determined,
    Skip,
}

impl MappingKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::New => "NEW",
            Self::Same => "SAME",
            Self::Composite => "COMPOSITE",
            Self::Determined => "DETERMINED",
            Self::Skip => "SKIP",
        }
    }
}

/// A field that the kind has no use for is ignored, so that changing the kind alone is a valid edit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Mapping {
    pub kind: MappingKind,
    /// What a SAME column or the sections of a COMPOSITE one fill, or what fixes a DETERMINED one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attributes: Vec<AttributeId>,
    /// The attribute that a NEW or DETERMINED column starts. By default it is named after the column.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub into: Option<AttributeId>,
    /// The characters between the sections of a COMPOSITE column.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub separators: Option<String>,
    /// Where many rows share a record: whether the column stays out of the master, in the details
    /// alone. By default it does if it varies within a record.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<bool>,
    /// What its values go through first, also before they join.
    #[serde(default, skip_serializing_if = "Chain::is_empty")]
    pub conversions: Chain,
}

impl Mapping {
    pub fn to(kind: MappingKind, attributes: impl IntoIterator<Item = AttributeId>) -> Self {
        Self { kind, attributes: attributes.into_iter().collect(), ..Self::default() }
    }

    pub fn is_detail(&self) -> bool {
        self.detail == Some(true)
    }

    /// The attribute that takes the column's whole value.
    pub fn filled(&self) -> Option<&AttributeId> {
        match self.kind {
            _ if self.is_detail() => None,
            MappingKind::Same => self.attributes.first(),
            MappingKind::New | MappingKind::Determined => self.into.as_ref(),
            MappingKind::Composite | MappingKind::Skip => None,
        }
    }
}
