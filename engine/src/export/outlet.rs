//! An output file that keeps the cause of its first failure, which the libraries that write to it would bury.

use std::fs::File;
use std::io::{self, ErrorKind, Write};

pub(super) struct Outlet {
    file: File,
    pub failure: Option<io::Error>,
}

impl Outlet {
    pub fn new(file: File) -> Self {
        Self { file, failure: None }
    }
}

impl Write for Outlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A zip writer tries to finish as it is dropped, and would print a second failure.
        if self.failure.is_some() {
            return Ok(bytes.len());
        }
        self.file.write(bytes).map_err(|error| {
            let kind = error.kind();
            self.failure = (kind != ErrorKind::Interrupted).then_some(error);
            kind.into()
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
