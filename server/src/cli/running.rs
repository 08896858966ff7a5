//! What the commands that run for long have in common.

use std::io::{IsTerminal, Write};

use tracing_subscriber::EnvFilter;

/// Runs `work` with a log on standard error: one JSON object per line, unless a person is watching.
pub fn logged<T>(work: impl Future<Output = T>) -> std::io::Result<T> {
    let filter = EnvFilter::try_from_env("CONVERGE_LOG").unwrap_or_else(|_| EnvFilter::new("converge=info"));
    let logs =
        tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr).with_target(false);
    if std::io::stderr().is_terminal() {
        logs.init()
    } else {
        logs.json().flatten_event(true).init()
    }
    let runtime =
        tokio::runtime::Builder::new_multi_thread().enable_all().thread_stack_size(8 << 20).build()?;
    let outcome = runtime.block_on(work);
    // Work that was given up on is not waited for. Its job is stored, and runs again.
    runtime.shutdown_background();
    Ok(outcome)
}

pub fn announce(what: &str, url: &str, json: bool) {
    let line =
        if json { serde_json::json!({ "url": url }).to_string() } else { format!("{what} is at {url}") };
    let _ = writeln!(std::io::stdout(), "{line}");
}
