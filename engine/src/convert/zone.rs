//! Times on the wall clock of some place.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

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

/// A zone that remembers the offset of each day on which its clocks do not change.
pub(crate) struct Almanac {
    zone: Zone,
    /// Each is a day's number, and below it the day's offset in seconds plus `BIAS`, or else 0.
    days: Vec<AtomicI64>,
}

impl Almanac {
    const DAY: i64 = 86_400_000_000;
    const DAYS: usize = 4096;
    const BIAS: i64 = 1 << 19;

    pub fn new(zone: Zone) -> Self {
        Self { zone, days: (0..Self::DAYS).map(|_| i64::MIN.into()).collect() }
    }

    /// As `Zone::readings`.
    #[inline]
    pub fn readings(&self, local: i64) -> Option<[i64; 2]> {
        let day = local.div_euclid(Self::DAY);
        let slot = &self.days[day as usize % Self::DAYS];
        let mut known = slot.load(Relaxed);
        if known.div_euclid(2 * Self::BIAS) != day {
            known = day * 2 * Self::BIAS + self.steady_offset(day).map_or(0, |seconds| seconds + Self::BIAS);
            slot.store(known, Relaxed);
        }
        match known.rem_euclid(2 * Self::BIAS) {
            0 => self.zone.readings(local),
            biased => Some([local - (biased - Self::BIAS) * 1_000_000; 2]),
        }
    }

    fn steady_offset(&self, day: i64) -> Option<i64> {
        let offset = |day: i64| {
            let midnight = DateTime::from_timestamp(day * 86_400, 0)?.naive_utc();
            Some(self.zone.0.offset_from_local_datetime(&midnight).single()?.fix().local_minus_utc())
        };
        offset(day).filter(|&start| offset(day + 1) == Some(start)).map(i64::from)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_almanac_agrees_with_its_zone_through_every_change_of_the_clocks() {
        // These change at midnight, by half an hour, and by a whole day.
        for zone in [Tz::Europe__London, Tz::America__Sao_Paulo, Tz::Australia__Lord_Howe, Tz::Pacific__Apia]
        {
            let almanac = Almanac::new(Zone(zone));
            for local in (1_293_840_000..1_356_998_400).step_by(1_500).map(|seconds| seconds * 1_000_000) {
                assert_eq!(almanac.readings(local), Zone(zone).readings(local), "{zone} at {local}");
            }
        }
    }
}
