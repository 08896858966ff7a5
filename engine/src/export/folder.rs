//! An output folder that gets all of its files or none.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::TempDir;

use super::ExportError;
use crate::{Error, Result};

/// Files are written beside their final place, and moved there by `publish`.
/// Dropping the folder before that removes them, and the folder too if it was made for them.
pub struct Folder {
    path: PathBuf,
    inputs: Vec<PathBuf>,
    names: Mutex<Vec<String>>,
    staging: TempDir,
    /// After `staging`, so that it is dropped once that is gone.
    made: Made,
}

/// Folders that did not exist, innermost first.
struct Made(Vec<PathBuf>);

impl Drop for Made {
    fn drop(&mut self) {
        self.0.iter().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}

impl Folder {
    /// `inputs` are files that must never be replaced or removed.
    pub fn stage(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        let unwritable = |error: std::io::Error| ExportError::Unwritable {
            path: path.to_owned(),
            cause: error.to_string(),
        };
        let made = Made(
            path.ancestors()
                .take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists())
                .map(Path::to_owned)
                .collect(),
        );
        fs::create_dir_all(path).map_err(unwritable)?;
        let staging =
            tempfile::Builder::new().prefix(".converge-staging-").tempdir_in(path).map_err(unwritable)?;
        let inputs = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        Ok(Self { path: path.to_owned(), inputs, names: Mutex::default(), staging, made })
    }

    /// Stages the folder of one output file, and gives that file's name too.
    pub fn stage_file<'a>(path: &'a Path, inputs: &[PathBuf]) -> Result<(Self, &'a str)> {
        let name = path.file_name().and_then(|name| name.to_str());
        let name = name.ok_or_else(|| ExportError::Unwritable {
            path: path.to_owned(),
            cause: "it is no file's name".to_owned(),
        })?;
        let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Ok((Self::stage(parent, inputs)?, name))
    }

    /// Whether a file of this name may be written here.
    pub fn check(&self, name: &str) -> Result<()> {
        if self.is_input(name) {
            return Err(ExportError::ReplacesInput { path: self.path.join(name) }.into());
        }
        if self.path.join(name).is_dir() {
            return Err(self.failure(name, &"it is a folder"));
        }
        Ok(())
    }

    pub(super) fn create(&self, name: &str) -> Result<File> {
        self.check(name)?;
        self.names.lock().unwrap_or_else(PoisonError::into_inner).push(name.to_owned());
        File::create(self.staging.path().join(name)).map_err(|error| self.failure(name, &error))
    }

    pub fn path_of(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// Whether one of the files that are staged will take this place.
    pub fn will_write(&self, path: &Path) -> bool {
        let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let names = self.names.lock().unwrap_or_else(PoisonError::into_inner);
        folder.canonicalize().ok() == self.path.canonicalize().ok()
            && names.iter().any(|name| path.ends_with(name))
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.create(name)?.write_all(bytes).map_err(|error| self.failure(name, &error))
    }

    /// Moves the files into place. If `owner` names the command, the files that its last run wrote
    /// here and this one did not are removed, so that no old details stand beside a new master.
    pub fn publish(mut self, owner: Option<&str>) -> Result<()> {
        let names = std::mem::take(self.names.get_mut().unwrap_or_else(PoisonError::into_inner));
        for name in &names {
            fs::rename(self.staging.path().join(name), self.path.join(name))
                .map_err(|error| self.failure(name, &error))?;
        }
        self.made.0.clear();
        let Some(list) = owner.map(|owner| format!(".converge-{owner}")) else { return Ok(()) };
        let earlier = fs::read_to_string(self.path.join(&list)).unwrap_or_default();
        let is_bare = |name: &str| Path::new(name).file_name().is_some_and(|bare| bare == name);
        for name in earlier
            .lines()
            .filter(|&name| is_bare(name) && !names.iter().any(|new| new == name) && !self.is_input(name))
        {
            let _ = fs::remove_file(self.path.join(name));
        }
        fs::write(self.path.join(&list), names.join("\n")).map_err(|error| self.failure(&list, &error))
    }

    fn is_input(&self, name: &str) -> bool {
        self.path.join(name).canonicalize().is_ok_and(|path| self.inputs.contains(&path))
    }

    fn failure(&self, name: &str, cause: &dyn std::fmt::Display) -> Error {
        ExportError::Unwritable { path: self.path.join(name), cause: cause.to_string() }.into()
    }
}
