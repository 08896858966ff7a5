//! A temporary file that only grows. It has no name, so the system removes it however the process ends.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use super::Store;
use crate::Result;

#[derive(Debug, Default)]
pub(super) struct Spill(Mutex<Option<File>>);

impl Spill {
    /// Gives the position of the bytes.
    pub fn append(&self, store: &Store, bytes: &[u8]) -> Result<u64> {
        store.count_spilled(bytes.len());
        self.with_file(store, |file| {
            let position = file.seek(SeekFrom::End(0))?;
            file.write_all(bytes).map(|()| position)
        })
    }

    pub fn read(&self, store: &Store, position: u64, bytes: &mut [u8]) -> Result<()> {
        self.with_file(store, |file| {
            file.seek(SeekFrom::Start(position)).and_then(|_| file.read_exact(bytes))
        })
    }

    fn with_file<T>(&self, store: &Store, work: impl FnOnce(&mut File) -> std::io::Result<T>) -> Result<T> {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let file = match &mut *slot {
            Some(file) => file,
            none => none.insert(store.temp_file()?),
        };
        work(file).map_err(|source| store.failure(source))
    }
}
