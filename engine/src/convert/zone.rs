//! Times on the wall clock of some place.

use chrono::{DateTime, LocalResult, Offset, TimeDelta, TimeZone};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

use super::Convert;
use super::epoch::write_instant;
use crate::values::date::{self, Precision};

/// Moves a time to UTC. One that states its own offset is there already.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Named", into = "Named")]
pub struct Zone(pub Tz);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Named {
    name: String,
}

impl TryFrom<Named> for Zone {
    type Error = String;

    fn try_from(Named { name }: Named) -> Result<Self, String> {
        let found =
            chrono_tz::TZ_VARIANTS.into_iter().find(|zone| zone.name().eq_ignore_ascii_case(name.trim()));
        found.map(Self).ok_or_else(|| {
            format!("`{}` is no time zone. Write one as Europe/London", crate::wording::excerpt(&name))
        })
    }
}

impl From<Zone> for Named {
    fn from(zone: Zone) -> Self {
        Self { name: zone.0.name().to_owned() }
    }
}

impl Zone {
    /// The earlier and the later instant that a wall clock's time can be. They differ in the hour that
    /// repeats in autumn. A time in the hour that spring skips is from a clock that was not yet put forward.
    #[inline]
    pub(crate) fn readings(self, local: i64) -> Option<[i64; 2]> {
        let at = DateTime::from_timestamp_micros(local)?.naive_utc();
        let offsets = match self.0.offset_from_local_datetime(&at) {
            LocalResult::Single(only) => [only; 2],
            LocalResult::Ambiguous(earlier, later) => [earlier, later],
            LocalResult::None => {
                [self.0.offset_from_utc_datetime(&at.checked_sub_signed(TimeDelta::days(1))?); 2]
            }
        };
        Some(offsets.map(|offset| local - i64::from(offset.fix().local_minus_utc()) * 1_000_000))
    }
}

impl Convert for Zone {
    /// Of two readings, it gives the earlier. A time window tries both.
    fn apply(&self, text: &str, out: &mut String) -> Option<()> {
        let (instant, is_local) = date::instant(text)?;
        write_instant(if is_local { self.readings(instant)?[0] } else { instant }, Precision::Utc, out)
    }

    fn words(&self) -> String {
        format!("in {} time", self.0.name())
    }

    fn takes_values(&self) -> bool {
        true
    }
}
