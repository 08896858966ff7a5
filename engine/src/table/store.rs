//! Keeps segments in memory up to a budget, and writes the rest to one temporary file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use datafusion::arrow::array::{Array, ArrayRef, LargeStringArray, RecordBatch, UInt32Array};
use datafusion::arrow::error::ArrowError;
use datafusion::arrow::ipc::{reader::StreamReader, writer::StreamWriter};

use crate::{Error, Result};

/// The home of every column of one engine.
#[derive(Debug)]
pub struct Store {
    budget: usize,
    segment_rows: usize,
    temp_dir: PathBuf,
    held: AtomicUsize,
    spilled: AtomicU64,
    /// Segments that are in the file now.
    on_disk: AtomicUsize,
    file: Mutex<Option<File>>,
}

impl Store {
    pub fn new(budget: usize, segment_rows: usize, temp_dir: PathBuf) -> Arc<Self> {
        Arc::new(Self {
            budget,
            segment_rows: segment_rows.max(1),
            temp_dir,
            held: AtomicUsize::new(0),
            spilled: AtomicU64::new(0),
            on_disk: AtomicUsize::new(0),
            file: Mutex::new(None),
        })
    }

    /// A store that never spills.
    #[cfg(test)]
    pub fn unbounded() -> Arc<Self> {
        Self::new(usize::MAX, crate::Resources::default().segment_rows, std::env::temp_dir())
    }

    /// Bytes of segments that may stay in memory.
    pub fn budget(&self) -> usize {
        self.budget
    }

    /// Rows in every segment but a column's last, so that the segments of two columns line up.
    pub fn segment_rows(&self) -> usize {
        self.segment_rows
    }

    pub fn temp_dir(&self) -> &Path {
        &self.temp_dir
    }

    pub fn spilled_bytes(&self) -> u64 {
        self.spilled.load(Relaxed)
    }

    /// A file with no name, which the system removes however the process ends.
    pub fn temp_file(&self) -> Result<File> {
        tempfile::tempfile_in(&self.temp_dir).map_err(|source| self.failure(source))
    }

    pub(super) fn keep(self: &Arc<Self>, array: ArrayRef) -> Result<Arc<Segment>> {
        let bytes = array.get_buffer_memory_size();
        let fits = |held: usize| held.checked_add(bytes).filter(|&total| total <= self.budget);
        let place = match self.held.fetch_update(Relaxed, Relaxed, fits) {
            Ok(_) => Place::Memory { array, bytes },
            Err(_) => self.spill(array)?,
        };
        Ok(Arc::new(Segment { store: Arc::clone(self), place }))
    }

    /// Empty cells take no room, so a dataset costs nothing for the records that it has no part in.
    pub(super) fn blank(self: &Arc<Self>, rows: usize, coded: bool) -> Arc<Segment> {
        Arc::new(Segment { store: Arc::clone(self), place: Place::Blank { rows, coded } })
    }

    fn spill(&self, array: ArrayRef) -> Result<Place> {
        let batch = RecordBatch::try_from_iter([("cells", array)])?;
        let mut writer = StreamWriter::try_new(Vec::new(), batch.schema_ref())?;
        writer.write(&batch)?;
        let encoded = writer.into_inner()?;
        let offset = self.with_file(|file| {
            let offset = file.seek(SeekFrom::End(0))?;
            file.write_all(&encoded)?;
            self.on_disk.fetch_add(1, Relaxed);
            Ok(offset)
        })?;
        self.spilled.fetch_add(encoded.len() as u64, Relaxed);
        Ok(Place::Disk { offset, bytes: encoded.len() })
    }

    fn fetch(&self, offset: u64, bytes: usize) -> Result<ArrayRef> {
        let mut encoded = vec![0; bytes];
        self.with_file(|file| {
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(&mut encoded)
        })?;
        let batch = StreamReader::try_new(encoded.as_slice(), None)?.next();
        let batch = batch.ok_or_else(|| ArrowError::IpcError("a spilled segment is empty".into()))??;
        Ok(Arc::clone(batch.column(0)))
    }

    fn with_file<T>(&self, work: impl FnOnce(&mut File) -> std::io::Result<T>) -> Result<T> {
        let mut slot = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let file = match &mut *slot {
            Some(file) => file,
            none => none.insert(self.temp_file()?),
        };
        work(file).map_err(|source| self.failure(source))
    }

    pub(crate) fn failure(&self, source: std::io::Error) -> Error {
        Error::TempFile { folder: self.temp_dir.clone(), source }
    }
}

/// Consecutive cells of one column.
#[derive(Debug)]
pub(super) struct Segment {
    store: Arc<Store>,
    place: Place,
}

#[derive(Debug)]
enum Place {
    Memory { array: ArrayRef, bytes: usize },
    Disk { offset: u64, bytes: usize },
    Blank { rows: usize, coded: bool },
}

impl Segment {
    pub fn load(&self) -> Result<ArrayRef> {
        match &self.place {
            Place::Memory { array, .. } => Ok(Arc::clone(array)),
            Place::Disk { offset, bytes } => self.store.fetch(*offset, *bytes),
            Place::Blank { rows, coded: true } => Ok(Arc::new(UInt32Array::from(vec![0; *rows]))),
            Place::Blank { rows, coded: false } => Ok(Arc::new(LargeStringArray::new_repeated("", *rows))),
        }
    }

    pub fn is_blank(&self) -> bool {
        matches!(self.place, Place::Blank { .. })
    }

    pub fn is_spilled(&self) -> bool {
        matches!(self.place, Place::Disk { .. })
    }
}

impl Drop for Segment {
    fn drop(&mut self) {
        match self.place {
            Place::Memory { bytes, .. } => {
                self.store.held.fetch_sub(bytes, Relaxed);
            }
            Place::Disk { .. } => {
                // A store that lives as long as a server gives its file back whenever nothing is in it.
                let mut file = self.store.file.lock().unwrap_or_else(PoisonError::into_inner);
                file.take_if(|_| self.store.on_disk.fetch_sub(1, Relaxed) == 1);
            }
            Place::Blank { .. } => {}
        }
    }
}
