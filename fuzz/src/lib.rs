//! What the targets share: small files to work on, and JSON that is altered as a hand would alter it.

mod alter;

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use converge_engine::merge::Input;
use converge_engine::{Engine, Error, Resources, Result};
use tempfile::TempDir;

pub use self::alter::altered;

/// Enough for rows to pair, and few enough for many runs a second.
const LINES: usize = 24;

pub static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    Engine::new(&Resources { threads: Some(1), ..Resources::default() }).expect("the engine starts")
});

pub fn write(name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().expect("there is a temporary folder"));
    let path = FOLDER.path().join(name);
    fs::write(&path, bytes).expect("the disk has room");
    path
}

/// The start of a file under `samples`.
pub fn sample(folder: &str, name: &str) -> Input {
    let whole = fs::read_to_string(format!("{}/../samples/{folder}/{name}", env!("CARGO_MANIFEST_DIR")));
    write(name, whole.expect("it is a sample").split_inclusive('\n').take(LINES).collect::<String>()).into()
}

/// Input may be refused, but never with an internal error.
pub fn accepted<T>(outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| assert!(!matches!(error, Error::Arrow(_) | Error::Plan(_)), "{error}")).ok()
}
