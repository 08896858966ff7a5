//! Starts the binary with none of the developer's own settings.

use std::process::Command;

pub const PATH: &str = env!("CARGO_BIN_EXE_converge");

pub fn without_settings(mut command: Command) -> Command {
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        if upper.starts_with("CONVERGE_") || upper.starts_with("AWS_") || upper.ends_with("_PROXY") {
            command.env_remove(name);
        }
    }
    command
}

/// Its writes past so many bytes of one file fail, as they would on a full disk.
pub fn with_room(bytes: Option<usize>) -> Command {
    let Some(bytes) = bytes else { return without_settings(Command::new(PATH)) };
    let mut shell = without_settings(Command::new("sh"));
    shell.args(["-c", &format!(r#"trap '' XFSZ; ulimit -f {}; exec "$0" "$@""#, bytes / 512), PATH]);
    shell
}
