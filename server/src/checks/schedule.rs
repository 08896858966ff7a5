//! When a saved check runs by itself.

use async_graphql::{InputObject, SimpleObject};
use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use converge_engine::wording::excerpt;
use croner::Cron;
use serde::{Deserialize, Serialize};

use crate::sources::Fallible;

/// When a check runs by itself.
#[derive(Clone, PartialEq, Serialize, Deserialize, SimpleObject, InputObject)]
#[graphql(input_name = "ScheduleInput")]
pub struct Schedule {
    /// Minute, hour, day, month and weekday, such as `30 6 * * MON-FRI`. Seconds may come first.
    pub cron: String,
    /// For a multifold check: when the target is captured, for the newest run.
    pub target_cron: Option<String>,
    /// Such as Europe/London.
    #[graphql(default = "UTC")]
    pub zone: String,
}

impl Schedule {
    pub fn clock(&self) -> Fallible<Tz> {
        self.zone.trim().parse().map_err(|_| {
            format!("`{}` is no time zone. Write one such as Europe/London", excerpt(&self.zone))
        })
    }

    fn crons(&self) -> Fallible<[Option<Cron>; 2]> {
        let parse = |text: &String| {
            let cron = Some(text).filter(|text| text.len() <= 200).ok_or("it is too long".to_owned());
            let cron = cron.and_then(|text| text.parse::<Cron>().map_err(|error| error.to_string()));
            cron.map_err(|cause| format!("`{}` is no cron schedule: {cause}", excerpt(text)))
        };
        Ok([Some(parse(&self.cron)?), self.target_cron.as_ref().map(parse).transpose()?])
    }

    /// When it next starts a run, and when it next captures the target.
    pub fn next(&self, after: DateTime<Utc>) -> Fallible<[Option<DateTime<Utc>>; 2]> {
        let after = chrono::SubsecRound::trunc_subsecs(after, 0).with_timezone(&self.clock()?);
        let next = |cron: Cron| cron.find_next_occurrence(&after, false).ok().map(|at| at.to_utc());
        Ok(self.crons()?.map(|cron| cron.and_then(next)))
    }

    pub fn words(&self) -> Fallible<String> {
        let [source, target] = self.crons()?.map(|cron| cron.map(|cron| cron.describe()));
        Ok(source.unwrap_or_default() + &target.map_or(String::new(), |words| format!(" Target: {words}")))
    }
}

#[cfg(test)]
mod tests {
    use super::Schedule;

    #[test]
    fn a_daily_time_comes_once_on_the_nights_when_the_clocks_change() {
        let schedule =
            Schedule { cron: "30 1 * * *".into(), target_cron: None, zone: "Europe/London".into() };
        let times = |start: &str| {
            let all = std::iter::successors(start.parse().ok(), |&at| schedule.next(at).unwrap()[0]);
            all.skip(1).take(3).map(|at| at.format("%d %R").to_string()).collect::<Vec<_>>()
        };
        assert_eq!(times("2025-10-25T00:00:00Z"), ["25 00:30", "26 00:30", "27 01:30"]);
        assert_eq!(times("2025-03-29T00:00:00Z"), ["29 01:30", "30 01:00", "31 00:30"]);
    }
}
