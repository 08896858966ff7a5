//! Compresses the web app into a table of files for the binary to include.
//!
//! The scripts build it into `webapp/dist` first. `cargo install` does not, so an optimised build that finds
//! no `dist` builds the app itself, if there is Node.js to do it with.

use std::error::Error;
use std::fmt::Write as _;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;
use std::{env, io};

use flate2::Compression;
use flate2::write::GzEncoder;
use walkdir::WalkDir;

/// What a build of the app reads, from the root of the repository.
const SOURCES: [&str; 10] = [
    "schema.graphql",
    "webapp/.npmrc",
    "webapp/angular.json",
    "webapp/package.json",
    "webapp/package-lock.json",
    "webapp/public",
    "webapp/src",
    "webapp/tools",
    "webapp/tsconfig.json",
    "webapp/tsconfig.app.json",
];

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // Checkouts can share a build, and a whole path would go on watching the first of them.
    let root = Path::new("..");
    let mut dist = root.join("webapp/dist");
    if dist.is_dir() {
        watch(&dist);
    } else {
        watch(&lookout(&dist, &out)?);
        if env::var("PROFILE")? == "release" {
            dist = build_app(root, &out.join("sources"))?;
        }
    }

    let files = if dist.join("index.html").is_file() { files_in(&dist)? } else { Vec::new() };
    let mut table = String::new();
    for (number, path) in files.iter().enumerate() {
        let packed = out.join(format!("{number}.gz"));
        let mut packer = GzEncoder::new(File::create(&packed)?, Compression::best());
        io::copy(&mut File::open(path)?, &mut packer)?;
        packer.finish()?;
        writeln!(table, "({:?}, include_bytes!({packed:?})),", path.strip_prefix(&dist)?)?;
    }
    Ok(fs::write(out.join("webapp.rs"), format!("&[{table}]"))?)
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

/// Builds the app in `copy`, because a build may not write among its sources. Returns its `dist`.
fn build_app(root: &Path, copy: &Path) -> Result<PathBuf, Box<dyn Error>> {
    let webapp = copy.join("webapp");
    make_empty(copy)?;
    for source in SOURCES.map(|source| root.join(source)) {
        watch(&source);
        for file in files_in(&source)? {
            let target = copy.join(file.strip_prefix(root)?);
            fs::create_dir_all(target.with_file_name(""))?;
            fs::copy(file, target)?;
        }
    }
    for step in [["ci", "--include=dev"], ["run", "build"]] {
        match Command::new("npm").args(step).current_dir(&webapp).stdout(io::stderr()).status() {
            Ok(status) if status.success() => {}
            Ok(status) => return Err(format!("`npm {}` failed: {status}", step.join(" ")).into()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                println!("cargo::warning=Node.js is not on the PATH, so the web app is left out.");
                break;
            }
            Err(error) => return Err(error.into()),
        }
    }
    Ok(webapp.join("dist"))
}

/// A folder that changes when `missing` appears. Cargo would build again on every run if it were told
/// to watch a path that is not there, but it passes over a dangling link and follows a live one.
fn lookout(missing: &Path, out: &Path) -> io::Result<PathBuf> {
    let folder = out.join("lookout");
    make_empty(&folder)?;
    std::os::unix::fs::symlink(std::path::absolute(missing)?, folder.join("dist"))?;
    // Making the folder must not itself count as a change.
    File::open(&folder)?.set_modified(SystemTime::UNIX_EPOCH)?;
    Ok(folder)
}

fn make_empty(folder: &Path) -> io::Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir(folder)
}

fn files_in(folder: &Path) -> walkdir::Result<Vec<PathBuf>> {
    let entries: Vec<_> = WalkDir::new(folder).sort_by_file_name().into_iter().collect::<Result<_, _>>()?;
    Ok(entries.into_iter().map(|entry| entry.into_path()).filter(|path| path.is_file()).collect())
}
