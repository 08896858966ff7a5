//! Counters, in the text format that Prometheus reads.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// Upper bounds in seconds, from a cached page to an upload.
const BUCKETS: [f64; 8] = [0.005, 0.03, 0.1, 0.2, 1.0, 5.0, 30.0, f64::INFINITY];
const FAMILIES: [(&str, &str, &str); 5] = [
    ("converge_http_requests_total", "counter", "Requests, by route and status"),
    ("converge_http_request_seconds", "histogram", "Time to the response's first byte, by route"),
    ("converge_mongodb_commands_total", "counter", "Commands sent to MongoDB, by name and collection"),
    ("converge_jobs_total", "counter", "Jobs that this server finished, by outcome"),
    (
        "converge_files_collected_total",
        "counter",
        "Stored files that were removed because nothing refers to them",
    ),
];

/// Labels come from the server's own fixed sets, never from users.
#[derive(Default)]
pub struct Metrics(Mutex<BTreeMap<Series, f64>>);

/// The name with its labels and, for a bucket, its position, which keeps the bounds in rising order.
type Series = (String, Option<usize>);

impl Metrics {
    pub fn request(&self, route: &str, status: u16, took: Duration) {
        let (name, seconds) = (FAMILIES[1].0, took.as_secs_f64());
        self.add(format!("{}{{route=\"{route}\",status=\"{status}\"}}", FAMILIES[0].0), 1.0);
        self.add(format!("{name}_count{{route=\"{route}\"}}"), 1.0);
        self.add(format!("{name}_sum{{route=\"{route}\"}}"), seconds);
        for (bucket, bound) in BUCKETS.into_iter().enumerate() {
            self.add_to(
                (format!("{name}_bucket{{route=\"{route}\""), Some(bucket)),
                f64::from(seconds <= bound),
            );
        }
    }

    pub fn command(&self, command: &str, collection: &str) {
        self.add(format!("{}{{command=\"{command}\",collection=\"{collection}\"}}", FAMILIES[2].0), 1.0);
    }

    pub fn job(&self, outcome: &str) {
        self.add(format!("{}{{outcome=\"{outcome}\"}}", FAMILIES[3].0), 1.0);
    }

    pub fn collected(&self, files: usize) {
        self.add(FAMILIES[4].0.to_owned(), files as f64);
    }

    fn add(&self, series: String, amount: f64) {
        self.add_to((series, None), amount);
    }

    fn add_to(&self, series: Series, amount: f64) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(series).or_default() += amount;
    }

    pub fn render(&self) -> String {
        let (all, mut text) = (self.0.lock().unwrap_or_else(PoisonError::into_inner), String::new());
        for (family, kind, help) in FAMILIES {
            let _ = writeln!(text, "# HELP {family} {help}\n# TYPE {family} {kind}");
            for ((series, bucket), value) in all.iter().filter(|(series, _)| series.0.starts_with(family)) {
                let bound = bucket.map(|bucket| {
                    format!(",le=\"{}\"}}", BUCKETS[bucket].to_string().replace("inf", "+Inf"))
                });
                let _ = writeln!(text, "{series}{} {value}", bound.unwrap_or_default());
            }
        }
        text
    }
}
