//! An output folder that gets all of its files or none.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::TempDir;

use super::ExportError;
use crate::objects::{Location, Place, Upload};
use crate::{Engine, Error, Result};

/// Files are written beside their final place, or in the temporary folder if that is on S3, and moved there
/// by `publish`. Dropping the folder before that removes them, and the folder too if it was made for them.
pub struct Folder {
    /// As the user named it.
    path: PathBuf,
    location: Location,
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
    pub fn stage(engine: &Engine, path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        let unwritable = |cause| ExportError::Unwritable { path: path.to_owned(), cause };
        let (location, mut made) = (Location::of(path).map_err(unwritable)?, Made(Vec::new()));
        let staging_in = |folder: &Path| {
            let private = Permissions::from_mode(0o700);
            tempfile::Builder::new().prefix(".converge-staging-").permissions(private).tempdir_in(folder)
        };
        let staging = match &location {
            Location::Local(path) => {
                let is_new = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
                made.0.extend(path.ancestors().take_while(is_new).map(Path::to_owned));
                fs::create_dir_all(path).and_then(|()| staging_in(path)).map_err(unwritable)?
            }
            Location::S3(place) => {
                place.check_writable().map_err(unwritable)?;
                staging_in(engine.store().temp_dir()).map_err(|error| engine.store().failure(error))?
            }
        };
        let inputs = inputs.iter().filter_map(|input| identity(input)).collect();
        Ok(Self { path: path.to_owned(), location, inputs, names: Mutex::default(), staging, made })
    }

    /// Stages the folder of one output file, and gives that file's name too.
    pub fn stage_file<'a>(engine: &Engine, path: &'a Path, inputs: &[PathBuf]) -> Result<(Self, &'a str)> {
        let name = path.file_name().and_then(|name| name.to_str());
        let name = name.ok_or_else(|| ExportError::Unwritable {
            path: path.to_owned(),
            cause: io::Error::other("it is no file's name"),
        })?;
        let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Ok((Self::stage(engine, parent, inputs)?, name))
    }

    /// Whether a file of this name may be written here.
    pub fn check(&self, name: &str) -> Result<()> {
        if self.is_input(name) {
            return Err(ExportError::ReplacesInput { path: self.path.join(name) }.into());
        }
        if matches!(&self.location, Location::Local(path) if path.join(name).is_dir()) {
            return Err(self.failure(name, io::Error::other("it is a folder")));
        }
        Ok(())
    }

    pub(super) fn create(&self, name: &str) -> Result<File> {
        self.check(name)?;
        self.names.lock().unwrap_or_else(PoisonError::into_inner).push(name.to_owned());
        File::create(self.staging.path().join(name)).map_err(|error| self.failure(name, error))
    }

    pub fn path_of(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// Whether one of the files that are staged will take this place.
    pub fn will_write(&self, path: &Path) -> bool {
        let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let names = self.names.lock().unwrap_or_else(PoisonError::into_inner);
        identity(folder) == identity(&self.path) && names.iter().any(|name| path.ends_with(name))
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.create(name)?.write_all(bytes).map_err(|error| self.failure(name, error))
    }

    /// Moves the files into place. If `owner` names the command, the files that its last run wrote
    /// here and this one did not are removed, so that no old details stand beside a new master.
    pub fn publish(mut self, owner: Option<&str>) -> Result<()> {
        let names = std::mem::take(self.names.get_mut().unwrap_or_else(PoisonError::into_inner));
        match &self.location {
            Location::Local(path) => names.iter().try_for_each(|name| {
                fs::rename(self.staging.path().join(name), path.join(name))
                    .map_err(|error| self.failure(name, error))
            }),
            Location::S3(place) => self.upload(place, &names),
        }?;
        self.made.0.clear();
        let Some(list) = owner.map(|owner| format!(".converge-{owner}")) else { return Ok(()) };
        let earlier = Location::of(&self.path.join(&list)).and_then(|list| list.open(tempfile::tempfile));
        let earlier = earlier.and_then(io::read_to_string).unwrap_or_default();
        let is_bare = |name: &str| Path::new(name).file_name().is_some_and(|bare| bare == name);
        for name in earlier
            .lines()
            .filter(|&name| is_bare(name) && !names.iter().any(|new| new == name) && !self.is_input(name))
        {
            let _ = match &self.location {
                Location::Local(path) => fs::remove_file(path.join(name)),
                Location::S3(place) => place.child(name).and_then(|stale| stale.delete()),
            };
        }
        self.write(&list, names.join("\n").as_bytes())?;
        self.publish(None)
    }

    /// S3 cannot rename, so every file is sent before the first is made to appear.
    fn upload(&self, place: &Place, names: &[String]) -> Result<()> {
        let send = |name: &String| {
            let sent =
                File::open(self.staging.path().join(name)).and_then(|file| place.child(name)?.send(&file));
            sent.map_err(|error| self.failure(name, error))
        };
        let sent: Vec<Upload> = names.iter().map(send).collect::<Result<_>>()?;
        let complete =
            |(upload, name): (Upload, &String)| upload.complete().map_err(|error| self.failure(name, error));
        sent.into_iter().zip(names).try_for_each(complete)
    }

    fn is_input(&self, name: &str) -> bool {
        identity(&self.path.join(name)).is_some_and(|path| self.inputs.contains(&path))
    }

    fn failure(&self, name: &str, cause: io::Error) -> Error {
        ExportError::Unwritable { path: self.path.join(name), cause }.into()
    }
}

/// The same for every way to name one file.
fn identity(path: &Path) -> Option<PathBuf> {
    match Location::of(path).ok()? {
        Location::Local(path) => path.canonicalize().ok(),
        Location::S3(place) => Some(place.url().into()),
    }
}
