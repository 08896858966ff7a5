//! Finds a `mongod`, or installs conda-forge's into the user's cache.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::StartError;

const PACKAGE: &str = "mongodb=8.0";
const TOOLS: [&str; 4] = ["micromamba", "mamba", "conda", "pixi"];

pub fn find_or_install(given: Option<&Path>) -> Result<PathBuf, StartError> {
    if let Some(found) = given.map(Path::to_owned).or_else(|| on_path("mongod")) {
        return Ok(found);
    }
    let failed = |cause: &dyn std::fmt::Display| {
        StartError::Mongod(format!(
            "cannot install MongoDB: {cause}. Put mongod on the PATH, or give --mongodb URL"
        ))
    };
    let cache =
        env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    let cache = cache.ok_or_else(|| failed(&"there is no home folder"))?.join("converge");
    let (prefix, done) = (cache.join("mongodb"), cache.join("mongodb.installed"));
    fs::create_dir_all(&cache).map_err(|error| failed(&error))?;
    let lock = File::create(cache.join("mongodb.lock")).map_err(|error| failed(&error))?;
    lock.lock().map_err(|error| failed(&error))?;
    let installed = || Some(prefix.join("bin/mongod")).filter(|program| program.is_file());
    if let Some(program) = installed().filter(|_| done.is_file()) {
        return Ok(program);
    }

    let (tool, program) = TOOLS
        .into_iter()
        .find_map(|tool| Some((tool, on_path(tool)?)))
        .ok_or_else(|| failed(&"none of micromamba, mamba, conda and pixi is on the PATH"))?;
    tracing::info!(tool, "installing {PACKAGE} from conda-forge into {}", prefix.display());
    // Whatever is there was left by an install that did not finish.
    let _ = fs::remove_dir_all(&prefix);
    let mut command = Command::new(program);
    match tool {
        "pixi" => {
            command.env("PIXI_HOME", &prefix).args(["global", "install", "--channel", "conda-forge", PACKAGE])
        }
        _ => command
            .args(["create", "--yes", "--override-channels", "--channel", "conda-forge", "--prefix"])
            .arg(&prefix)
            .arg(PACKAGE),
    };
    let output = command.output().map_err(|error| failed(&error))?;
    let said = String::from_utf8_lossy(&output.stderr);
    let program = installed()
        .filter(|_| output.status.success())
        .ok_or_else(|| failed(&format!("{tool} said: {}", said.trim())))?;
    fs::write(done, PACKAGE).map(|()| program).map_err(|error| failed(&error))
}

fn on_path(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(program)).find(|path| path.is_file())
}
