//! Compresses the built web app, if there is one, into a table of files for the binary to include.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use flate2::Compression;
use flate2::write::GzEncoder;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let dist = Path::new(&std::env::var("CARGO_MANIFEST_DIR")?).with_file_name("webapp").join("dist");
    let watched = if dist.is_dir() { dist.clone() } else { lookout(&dist, &out)? };
    println!("cargo::rerun-if-changed={}", watched.display());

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

/// A folder that changes when `missing` appears. Cargo would build again on every run if it were told
/// to watch a path that is not there, but it passes over a dangling link and follows a live one.
fn lookout(missing: &Path, out: &Path) -> io::Result<PathBuf> {
    let folder = out.join("lookout");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir(&folder)?;
    std::os::unix::fs::symlink(missing, folder.join("dist"))?;
    // Making the folder must not itself count as a change.
    File::open(&folder)?.set_modified(SystemTime::UNIX_EPOCH)?;
    Ok(folder)
}

fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_in(&path)? } else { vec![path] });
    }
    files.sort();
    Ok(files)
}
