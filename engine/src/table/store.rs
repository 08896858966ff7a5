//! Keeps segments in memory up to a budget, and writes the rest to one temporary file.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use datafusion::arrow::array::{Array, ArrayRef, LargeStringArray, RecordBatch, UInt8Array};
use datafusion::arrow::error::ArrowError;
use datafusion::arrow::ipc::{reader::StreamReader, writer::StreamWriter};

use super::spill::Spill;
use crate::{Error, Recall, Result};

/// The home of every column of one engine.
#[derive(Debug)]
pub struct Store {
    budget: usize,
    segment_rows: usize,
    temp_dir: PathBuf,
    /// Bytes in memory: of segments, and of work that is under way.
    held: [Arc<AtomicUsize>; 2],
    spilled: AtomicU64,
    /// A store that lives as long as a server gives its file back whenever nothing is in it.
    spill: Mutex<Weak<Spill>>,
    /// Weak, because the columns in it lead back here.
    recall: OnceLock<Weak<Recall>>,
}

/// A share of a budget, which is given back when it is dropped.
#[derive(Debug)]
pub(super) struct Room {
    held: Arc<AtomicUsize>,
    bytes: usize,
}

impl Room {
    fn within(budget: usize, held: &Arc<AtomicUsize>, bytes: usize) -> Option<Self> {
        let fits = |held: usize| held.checked_add(bytes).filter(|&total| total <= budget);
        held.fetch_update(Relaxed, Relaxed, fits).ok().map(|_| Self { held: Arc::clone(held), bytes })
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        self.held.fetch_sub(self.bytes, Relaxed);
    }
}

impl Store {
    pub fn new(budget: usize, segment_rows: usize, temp_dir: PathBuf) -> Arc<Self> {
        Arc::new(Self {
            budget,
            segment_rows: segment_rows.max(1),
            temp_dir,
            held: Default::default(),
            spilled: AtomicU64::new(0),
            spill: Mutex::default(),
            recall: OnceLock::new(),
        })
    }

    /// A store that never spills.
    #[cfg(test)]
    pub fn unbounded() -> Arc<Self> {
        Self::new(usize::MAX, crate::Resources::default().segment_rows, std::env::temp_dir())
    }

    /// Bytes of segments that may stay in memory. Work that is under way may hold half as much again.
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

    pub(super) fn count_spilled(&self, bytes: usize) {
        self.spilled.fetch_add(bytes as u64, Relaxed);
    }

    /// From now on, steps over its columns keep their results there for as long as that lives.
    pub fn recall_in(&self, recall: &Arc<Recall>) {
        self.recall.get_or_init(|| Arc::downgrade(recall));
    }

    pub(crate) fn recalling(&self) -> Option<Arc<Recall>> {
        self.recall.get()?.upgrade()
    }

    /// A file with no name, which the system removes however the process ends.
    pub fn temp_file(&self) -> Result<File> {
        tempfile::tempfile_in(&self.temp_dir).map_err(|source| self.failure(source))
    }

    pub(super) fn room_for_work(&self, bytes: usize) -> Option<Room> {
        Room::within(self.budget / 2, &self.held[1], bytes)
    }

    pub(super) fn keep(self: &Arc<Self>, array: ArrayRef) -> Result<Arc<Segment>> {
        Ok(Arc::new(match Room::within(self.budget, &self.held[0], array.get_buffer_memory_size()) {
            Some(room) => Segment::Memory { array, room },
            None => self.spill(array)?,
        }))
    }

    fn spill(self: &Arc<Self>, array: ArrayRef) -> Result<Segment> {
        let batch = RecordBatch::try_from_iter([("cells", array)])?;
        let room = Vec::with_capacity(batch.get_array_memory_size() * 33 / 32 + 1024);
        let mut writer = StreamWriter::try_new(room, batch.schema_ref())?;
        writer.write(&batch)?;
        let encoded = writer.into_inner()?;
        let spill = {
            let mut current = self.spill.lock().unwrap_or_else(PoisonError::into_inner);
            let spill = current.upgrade().unwrap_or_default();
            *current = Arc::downgrade(&spill);
            spill
        };
        let position = spill.append(self, &encoded)?;
        Ok(Segment::Disk { store: Arc::clone(self), spill, position, bytes: encoded.len() })
    }

    pub(crate) fn failure(&self, source: std::io::Error) -> Error {
        Error::TempFile { folder: self.temp_dir.clone(), source }
    }
}

/// Consecutive cells of one column: their texts, or their codes.
#[derive(Debug)]
pub(super) enum Segment {
    Memory {
        array: ArrayRef,
        room: Room,
    },
    Disk {
        store: Arc<Store>,
        spill: Arc<Spill>,
        position: u64,
        bytes: usize,
    },
    /// Empty cells take no room, so a dataset costs nothing for the records that it has no part in.
    Blank {
        rows: usize,
        coded: bool,
    },
}

impl Segment {
    pub fn load(&self) -> Result<ArrayRef> {
        match self {
            Self::Memory { array, .. } => Ok(Arc::clone(array)),
            Self::Disk { store, spill, position, bytes } => {
                let mut encoded = vec![0; *bytes];
                spill.read(store, *position, &mut encoded)?;
                let batch = StreamReader::try_new(encoded.as_slice(), None)?.next();
                let batch =
                    batch.ok_or_else(|| ArrowError::IpcError("a spilled segment is empty".into()))??;
                Ok(Arc::clone(batch.column(0)))
            }
            Self::Blank { rows, coded: true } => Ok(Arc::new(UInt8Array::from(vec![0; *rows]))),
            Self::Blank { rows, coded: false } => Ok(Arc::new(LargeStringArray::new_repeated("", *rows))),
        }
    }

    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Blank { .. })
    }

    /// In memory or on disk.
    pub fn bytes(&self) -> usize {
        if let Self::Memory { room, .. } = self { room.bytes } else { self.spilled_bytes() }
    }

    /// What loading it adds to the memory in use.
    pub fn spilled_bytes(&self) -> usize {
        if let Self::Disk { bytes, .. } = self { *bytes } else { 0 }
    }
}
