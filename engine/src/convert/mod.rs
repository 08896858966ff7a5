//! Conversions: how one system's spelling of a value becomes another's. They are data, and they chain.
//!
//! Each kind is one file, and one line of the list below.

mod affix;
mod base;
mod case;
mod date;
mod epoch;
mod guesses;
mod lookup;
mod packed;
mod padding;
mod part;
mod scale;
mod zone;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use self::epoch::{Epoch, Unit};
pub(crate) use self::guesses::{lossless, lossy};
pub use self::lookup::Lookup;
pub(crate) use self::zone::Almanac;
pub use self::zone::Zone;
pub(crate) use self::{case::Simplify, date::Date, packed::Unpack, part::Digits, scale::Scale};
use crate::Result;
use crate::table::Column;
use crate::values::Values;

/// Conversions in one chain.
const MOST_STEPS: usize = 16;

trait Convert: Sync {
    /// Writes to `out`, which is empty. There is nothing if the text is not of the kind that it converts.
    fn apply(&self, text: &str, out: &mut String) -> Option<()>;

    /// What it does, to follow a column's name: "in hex".
    fn words(&self) -> String;

    /// What is wrong with its settings.
    fn fault(&self) -> Option<String> {
        None
    }

    /// Whether it takes plain decimals and ISO dates, and not the text as it is written.
    fn takes_values(&self) -> bool {
        false
    }
}

macro_rules! conversions {
    ($($kind:ident($settings:ty)),+) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "kind", rename_all = "camelCase")]
        pub enum Conversion {
            $($kind($settings)),+
        }

        impl Conversion {
            fn settings(&self) -> &dyn Convert {
                match self {
                    $(Self::$kind(settings) => settings),+
                }
            }
        }
    };
}

conversions!(
    Epoch(Epoch),
    Zone(Zone),
    Date(Date),
    Day(date::Day),
    FromBase(base::FromBase),
    ToBase(base::ToBase),
    Unpack(Unpack),
    Pack(packed::Pack),
    Scale(Scale),
    Unsigned(scale::Unsigned),
    Upper(case::Upper),
    Lower(case::Lower),
    Simplify(Simplify),
    Pad(padding::Pad),
    Trim(padding::Trim),
    Strip(affix::Strip),
    Wrap(affix::Wrap),
    Substring(part::Substring),
    Split(part::Split),
    Digits(Digits),
    Lookup(Lookup)
);

impl Conversion {
    /// Whether it leaves only a part of a code, such as its number.
    pub(crate) fn cuts(&self) -> bool {
        matches!(self, Self::Strip(_) | Self::Digits(_) | Self::Split(_))
    }
}

/// What becomes of a cell that a conversion cannot take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Misfit {
    Emptied,
    Kept,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Chain(pub Vec<Conversion>);

impl Chain {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn then(mut self, next: Conversion) -> Self {
        self.0.push(next);
        self
    }

    pub fn of_text(&self, text: &str) -> Option<String> {
        self.0.iter().try_fold(text.to_owned(), |text, step| {
            let mut out = String::new();
            step.settings().apply(&text, &mut out).filter(|()| !text.is_empty()).map(|()| out)
        })
    }

    pub fn of_column(&self, column: &Column, misfit: Misfit) -> Result<Column> {
        self.0.iter().try_fold(column.clone(), |column, step| {
            column.map(|text, out| match step.settings().apply(text, out) {
                Some(()) => out,
                None if misfit == Misfit::Kept => text,
                None => "",
            })
        })
    }

    /// Typed afresh. A cell that it cannot take stays as it is, so nothing is lost.
    pub fn of_values(&self, values: &Values) -> Result<Values> {
        let converted = Values::detect(&self.of_column(self.input(values), Misfit::Kept)?, false)?;
        Ok(Values {
            currency: converted.currency.or(values.currency.filter(|_| converted.base == values.base)),
            ..converted
        })
    }

    /// The form of a column's cells that it starts from.
    pub fn input<'a>(&self, values: &'a Values) -> &'a Column {
        match self.0.first() {
            Some(first) if first.settings().takes_values() => &values.matched,
            _ => values.keyed(),
        }
    }

    /// Such as "in hex, times 100".
    pub fn words(&self) -> String {
        self.0.iter().map(|step| step.settings().words()).join(", ")
    }

    pub fn fault(&self) -> Option<String> {
        let too_long =
            (self.0.len() > MOST_STEPS).then(|| format!("a chain takes up to {MOST_STEPS} conversions"));
        too_long.or_else(|| self.0.iter().find_map(|step| step.settings().fault()))
    }

    pub fn lookups(&mut self) -> impl Iterator<Item = &mut Lookup> {
        self.0
            .iter_mut()
            .filter_map(|step| if let Conversion::Lookup(lookup) = step { Some(lookup) } else { None })
    }
}

impl From<Conversion> for Chain {
    fn from(only: Conversion) -> Self {
        Self(vec![only])
    }
}

#[cfg(test)]
mod tests {
    use super::Chain;

    #[test]
    fn each_conversion_gives_what_its_settings_say_and_they_chain() {
        for (chain, text, expected) in [
            (r#"{"kind":"epoch","unit":"SECONDS"}"#, "1719792000", Some("2024-07-01T00:00:00Z")),
            (r#"{"kind":"epoch","unit":"MILLISECONDS"}"#, "1719792000250", Some("2024-07-01T00:00:00.25Z")),
            (r#"{"kind":"epoch","unit":"EXCEL_DAYS"}"#, "45474.4375", Some("2024-07-01T10:30:00")),
            (r#"{"kind":"epoch","unit":"EXCEL_DAYS"}"#, "45474.333333333", Some("2024-07-01T08:00:00")),
            (r#"{"kind":"epoch","unit":"SECONDS"}"#, "99999999999999999999", None),
            (
                r#"{"kind":"zone","name":"Europe/London"}"#,
                "2024-07-01T01:00:00",
                Some("2024-07-01T00:00:00Z"),
            ),
            (
                r#"{"kind":"zone","name":"Europe/London"}"#,
                "2024-10-27T01:30:00",
                Some("2024-10-27T00:30:00Z"),
            ),
            (
                r#"{"kind":"zone","name":"Europe/London"}"#,
                "2024-03-31T01:30:00",
                Some("2024-03-31T01:30:00Z"),
            ),
            (
                r#"{"kind":"zone","name":"Asia/Kolkata"}"#,
                "2024-01-01T00:00:00Z",
                Some("2024-01-01T00:00:00Z"),
            ),
            (r#"{"kind":"date","order":"MONTH_FIRST"},{"kind":"day"}"#, "3/4/2024 17:05", Some("2024-03-04")),
            (r#"{"kind":"fromBase","base":16}"#, "0x1a2B", Some("6699")),
            (r#"{"kind":"fromBase","base":16}"#, "1G", None),
            (r#"{"kind":"toBase","base":16},{"kind":"pad","width":8}"#, "6699", Some("00001A2B")),
            (r#"{"kind":"unpack"}"#, "1280265796", Some("LOND")),
            (r#"{"kind":"unpack"}"#, "7", None),
            (r#"{"kind":"pack"}"#, "LOND", Some("1280265796")),
            (r#"{"kind":"pack","reversed":true},{"kind":"unpack"}"#, "LOND", Some("DNOL")),
            (r#"{"kind":"scale","by":"-0.01"}"#, "12345", Some("-123.45")),
            (r#"{"kind":"scale","by":"100"}"#, "0.07", Some("7")),
            (r#"{"kind":"unsigned"}"#, "-1.50", Some("1.50")),
            (r#"{"kind":"lower"},{"kind":"wrap","prefix":"<","suffix":">"}"#, "ÄB", Some("<äb>")),
            (r#"{"kind":"simplify"}"#, "inv-a 12", Some("INVA12")),
            (r#"{"kind":"strip","prefix":"INV-"},{"kind":"trim","characters":"0"}"#, "INV-0010", Some("10")),
            (r#"{"kind":"substring","start":3,"length":9}"#, "US0378331005", Some("037833100")),
            (r#"{"kind":"substring","start":-2}"#, "añb", Some("ñb")),
            (r#"{"kind":"split","separator":"/","part":-1}"#, "SI/24/77", Some("77")),
            (r#"{"kind":"digits"}"#, "SI/24/77", Some("2477")),
            (r#"{"kind":"lookup","values":{"LHR":"EGLL"}}"#, "LHR", Some("EGLL")),
            (r#"{"kind":"lookup","values":{"LHR":"EGLL"}}"#, "JFK", None),
            (r#"{"kind":"lookup","values":{},"keepOthers":true}"#, "JFK", Some("JFK")),
        ] {
            let parsed: Chain = serde_json::from_str(&format!("[{chain}]")).unwrap();
            assert_eq!(
                (parsed.of_text(text).as_deref(), parsed.fault()),
                (expected, None),
                "{chain} of {text}"
            );
        }
    }

    #[test]
    fn settings_that_make_no_sense_are_faults() {
        for chain in [
            r#"{"kind":"fromBase","base":1}"#,
            r#"{"kind":"scale","by":"x"}"#,
            r#"{"kind":"pad","width":99999}"#,
            r#"{"kind":"split","separator":"","part":1}"#,
            r#"{"kind":"substring","start":0}"#,
        ] {
            assert!(
                serde_json::from_str::<Chain>(&format!("[{chain}]")).unwrap().fault().is_some(),
                "{chain}"
            );
        }
    }
}
