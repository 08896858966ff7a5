//! The shared folder through which tables reach the executors and come back.

use std::fs::File;
use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use datafusion::datasource::listing::PartitionedFile;
use datafusion::datasource::physical_plan::{FileScanConfigBuilder, ParquetSource};
use datafusion::datasource::source::DataSourceExec;
use datafusion::execution::object_store::{ObjectStoreRegistry, ObjectStoreUrl};
use datafusion::parquet::arrow::ArrowWriter;
use datafusion::parquet::errors::ParquetError;
use datafusion::parquet::file::properties::{EnabledStatistics, WriterProperties};
use object_store::ObjectStore;
use object_store::local::LocalFileSystem;
use rayon::prelude::*;
use url::Url;

use super::failure;
use crate::objects::{Place, bucket};
use crate::plans::Plan;
use crate::plans::key_table::KeyTable;
use crate::{Error, Result};

const BATCH_ROWS: usize = 1 << 16;

/// The files of one step, which go when it ends.
pub(super) struct Loan<'a> {
    folder: &'a Place,
    files: Mutex<Vec<Place>>,
}

impl<'a> Loan<'a> {
    pub fn new(folder: &'a Place) -> Self {
        Self { folder, files: Mutex::default() }
    }

    /// A name that nothing else has.
    pub fn file(&self) -> Result<Place> {
        let file =
            self.folder.child(&format!("converge-{:032x}", rand::random::<u128>())).map_err(unshared)?;
        self.files.lock().unwrap_or_else(PoisonError::into_inner).push(file.clone());
        Ok(file)
    }

    pub fn share(&self, file: &File) -> Result<Place> {
        self.file().and_then(|place| place.upload(file).map(|()| place).map_err(unshared))
    }

    /// Shares a table as one file for each partition.
    pub fn scan(&self, table: &KeyTable, partitions: usize) -> Result<Plan> {
        let share = |index| {
            let file = write(table, index, partitions)?;
            let mut shared = PartitionedFile::new("", file.metadata().map_err(unshared)?.len());
            shared.object_meta.location = self.share(&file)?.key;
            Ok(vec![shared].into())
        };
        let files = (0..partitions).into_par_iter().map(share).collect::<Result<_>>()?;
        let root = match self.folder.url().strip_prefix("s3://").and_then(|rest| rest.split('/').next()) {
            Some(name) => ObjectStoreUrl::parse(format!("s3://{name}"))?,
            None => ObjectStoreUrl::local_filesystem(),
        };
        let scan = FileScanConfigBuilder::new(root, Arc::new(ParquetSource::new(Arc::clone(&table.schema))));
        Ok(DataSourceExec::from_data_source(scan.with_file_groups(files).build()))
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let files = self.files.get_mut().unwrap_or_else(PoisonError::into_inner);
        files.iter().for_each(|file| drop(file.delete()));
    }
}

/// Fingerprints do not compress, and their least and greatest say nothing.
fn write(table: &KeyTable, index: usize, partitions: usize) -> Result<File> {
    let failed = |error: ParquetError| table.store().failure(io::Error::other(error));
    let plain = WriterProperties::builder().set_dictionary_enabled(false);
    let plain = plain.set_statistics_enabled(EnabledStatistics::None).build();
    let writer = ArrowWriter::try_new(table.store().temp_file()?, Arc::clone(&table.schema), Some(plain));
    let mut writer = writer.map_err(failed)?;
    for batch in table.partition(index, partitions, BATCH_ROWS) {
        writer.write(&batch?).map_err(failed)?;
    }
    writer.into_inner().map_err(failed)
}

pub(super) fn unshared(cause: io::Error) -> Error {
    failure(format!("a file cannot pass through --exchange: {cause}"))
}

/// Gives plans any bucket that they name, with this machine's own AWS settings.
#[derive(Debug)]
pub(super) struct Stores;

impl ObjectStoreRegistry for Stores {
    fn register_store(&self, _: &Url, _: Arc<dyn ObjectStore>) -> Option<Arc<dyn ObjectStore>> {
        None
    }

    fn get_store(&self, url: &Url) -> datafusion::error::Result<Arc<dyn ObjectStore>> {
        Ok(match url.scheme() {
            "s3" => bucket(url.host_str().unwrap_or_default())?,
            _ => Arc::new(LocalFileSystem::new()),
        })
    }
}
