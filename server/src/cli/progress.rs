//! Progress bars on standard error, when that is a terminal.

use std::collections::HashMap;
use std::io::IsTerminal;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use converge_engine::Progress;
use converge_engine::wording::excerpt;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

/// One line per step that is under way. Dropping it clears them.
pub struct Bars(Option<Arc<Lines>>);

#[derive(Default)]
struct Lines {
    screen: MultiProgress,
    bars: Mutex<HashMap<String, ProgressBar>>,
}

impl Bars {
    pub fn new() -> Self {
        Self(std::io::stderr().is_terminal().then(Arc::default))
    }

    pub fn observer(&self) -> impl Fn(Progress<'_>) + Send + Sync + 'static {
        let lines = self.0.clone();
        move |progress| lines.iter().for_each(|lines| lines.show(progress))
    }
}

impl Lines {
    fn show(&self, Progress { step, done, total }: Progress<'_>) {
        let mut bars = self.bars.lock().unwrap_or_else(PoisonError::into_inner);
        // A step of unknown size ends when another starts.
        bars.retain(|other, bar| {
            let goes_on = if other == step { total == 0 || done < total } else { bar.length() != Some(0) };
            if !goes_on {
                bar.finish_and_clear();
            }
            goes_on
        });
        if total == 0 || done < total {
            bars.entry(step.to_owned()).or_insert_with(|| self.start(step, total)).set_position(done);
        }
    }

    fn start(&self, step: &str, total: u64) -> ProgressBar {
        let template = if total == 0 {
            "{spinner:.cyan} {msg}"
        } else {
            "{spinner:.cyan} {msg:36!} {bar:30.cyan/dim} {percent:>3}%"
        };
        let style = ProgressStyle::with_template(template)
            .unwrap_or_else(|_| ProgressStyle::default_bar())
            .progress_chars("━╸━");
        let bar = self.screen.add(ProgressBar::new(total)).with_style(style).with_message(excerpt(step));
        bar.enable_steady_tick(Duration::from_millis(100));
        bar
    }
}

impl Drop for Bars {
    fn drop(&mut self) {
        if let Some(lines) = &self.0 {
            lines
                .bars
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .drain()
                .for_each(|(_, bar)| bar.finish_and_clear());
        }
    }
}
