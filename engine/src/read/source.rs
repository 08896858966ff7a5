//! Opens a file, tells its format from its first bytes, and unpacks gzip.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek};

use flate2::read::MultiGzDecoder;

use super::{Cause, FileFormat, Job, limits};
use crate::objects::Location;
use crate::{Error, Result, is_disk_full};

const GZIP: &[u8] = b"\x1f\x8b";
const UNSUPPORTED: [(&[u8], &str); 6] = [
    (b"\xd0\xcf\x11\xe0", "an old .xls workbook, or one with a password"),
    (b"\x89PNG", "a PNG image"),
    (b"\xff\xd8\xff", "a JPEG image"),
    (b"%PDF-", "a PDF document"),
    (b"\x28\xb5\x2f\xfd", "packed with Zstandard"),
    (b"\xfd7zXZ", "packed with xz"),
];

/// Bytes that can be read more than once. Only delimited text is left packed.
pub struct Source {
    pub file: File,
    pub bytes: u64,
    pub format: FileFormat,
    gzip: bool,
}

impl Source {
    pub fn open(job: Job) -> Result<Self> {
        let failed = |error| failure(job, error);
        let (location, store) = (Location::of(job.path).map_err(failed)?, job.engine.store());
        let mut file = location.open(|| store.temp_file().map_err(io::Error::other)).map_err(failed)?;
        match file.metadata().map_err(failed)? {
            found if found.is_dir() => return Err(job.error(Cause::Folder)),
            found if !found.is_file() => file = spool(job, file)?,
            _ => {}
        }
        let mut source = Self { file, bytes: 0, format: FileFormat::Delimited, gzip: false };
        source.gzip = source.magic().map_err(failed)?.starts_with(GZIP);
        let magic = source.magic().map_err(failed)?;
        if let Some((_, what)) = UNSUPPORTED.iter().find(|(start, _)| magic.starts_with(start)) {
            return Err(job.error(Cause::Unsupported(what)));
        }
        source.format = match magic.as_slice() {
            [] => return Err(job.error(Cause::Empty)),
            [b'P', b'K', 3, 4, ..] => FileFormat::Xlsx,
            // A column can be named PAR1, but then text follows.
            [b'P', b'A', b'R', b'1', next, ..] if *next < b' ' && !next.is_ascii_whitespace() => {
                FileFormat::Parquet
            }
            _ => FileFormat::Delimited,
        };
        if source.gzip && source.format != FileFormat::Delimited {
            let file = spool(job, source.stream().map_err(failed)?)?;
            source = Self { file, gzip: false, ..source };
        }
        source.bytes = source.file.metadata().map_err(failed)?.len();
        Ok(source)
    }

    /// The unpacked bytes from the start. Only the latest stream may be used.
    pub fn stream(&self) -> io::Result<Box<dyn Read + Send + '_>> {
        let mut file = &self.file;
        file.rewind()?;
        Ok(match self.gzip {
            true => Box::new(Unpacked { decoder: MultiGzDecoder::new(file), file, bytes: 0 }),
            false => Box::new(file),
        })
    }

    /// How many of the file's own bytes the latest stream has taken.
    pub fn position(&self) -> u64 {
        (&self.file).stream_position().unwrap_or_default()
    }

    fn magic(&self) -> io::Result<Vec<u8>> {
        let mut magic = Vec::new();
        self.stream()?.take(8).read_to_end(&mut magic).map(|_| magic)
    }
}

/// The error for a failed read of a source or its stream.
pub fn failure(job: Job, error: io::Error) -> Error {
    job.error(match error.downcast::<Cause>() {
        Ok(cause) => cause,
        Err(error) if error.kind() == ErrorKind::NotFound => Cause::Missing,
        // The only files that reading writes are temporary ones.
        Err(error) if is_disk_full(&error) => return job.engine.store().failure(error),
        Err(error) => Cause::Io(error),
    })
}

fn spool(job: Job, mut bytes: impl Read) -> Result<File> {
    let mut file = job.engine.store().temp_file()?;
    io::copy(&mut bytes, &mut file).map_err(|error| failure(job, error))?;
    Ok(file)
}

struct Unpacked<'a> {
    decoder: MultiGzDecoder<&'a File>,
    file: &'a File,
    bytes: u64,
}

impl Read for Unpacked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged = |error: io::Error| Cause::Damaged { format: "gzip", detail: error.to_string() };
        let read = self.decoder.read(buffer).map_err(|error| io::Error::other(damaged(error)))?;
        self.bytes += read as u64;
        if limits::is_overpacked(self.bytes, self.file.stream_position()?) {
            return Err(io::Error::other(Cause::Expansion));
        }
        Ok(read)
    }
}
