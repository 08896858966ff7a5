//! A master's sheets as stored files, and back.

use std::hash::Hasher;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use converge_engine::Engine;
use converge_engine::export::{Field, Format, Sheet};
use converge_engine::merge::Merge;
use converge_engine::table::Column;
use futures::{StreamExt, TryStreamExt};
use itertools::Itertools;
use xxhash_rust::xxh3::Xxh3;

use super::{App, compute};
use crate::error::Result;
use crate::store::{Manifest, StoredField, StoredSheet};

/// Enough to keep the cores and MongoDB busy together.
const SHEETS_AT_ONCE: usize = 6;

impl App {
    /// Stores a merge's attributes and its other tables. What `base` already has is not stored again.
    pub(super) async fn store_sheets(
        &self,
        engine: &Engine,
        merge: Merge,
        datasets: usize,
        base: &Manifest,
    ) -> Result<(Vec<StoredSheet>, Vec<StoredSheet>)> {
        // A master that has all its links in one file has none to keep.
        let kept = if base.table("links", None).is_some() { 0 } else { merge.unchanged };
        let (master, tables) = compute(engine, move |engine| {
            let [master, others @ ..] = merge.record_sheets(engine)?;
            let own = (kept..datasets).map(|position| merge.dataset_sheets(position)).flatten_ok();
            Ok((master, others.into_iter().map(Ok).chain(own).collect::<Result<Vec<_>, _>>()?))
        })
        .await?;
        let width = master.fields.len();
        let attributes = master.fields.into_iter().map(|field| Sheet::new("attribute", [field]));
        let writes =
            attributes.chain(tables).map(|sheet| self.store_sheet(engine, sheet, base)).collect_vec();
        let mut stored: Vec<StoredSheet> =
            futures::stream::iter(writes).buffered(SHEETS_AT_ONCE).try_collect().await?;
        let kept = base.tables.iter().filter(|table| kept > 0 && table.subject.is_some());
        let tables = kept.cloned().chain(stored.split_off(width)).collect();
        Ok((stored, tables))
    }

    async fn store_sheet(&self, engine: &Engine, sheet: Sheet, base: &Manifest) -> Result<StoredSheet> {
        engine.start("Writing the master")?;
        let describe = |field: &Field| StoredField {
            name: field.name.clone(),
            base: field.base(),
            extent: field.extent(),
        };
        let (name, subject, rows, fields) = (
            sheet.name.clone(),
            sheet.subject.clone(),
            sheet.rows(),
            sheet.fields.iter().map(describe).collect(),
        );
        let (plain, digest) = compute(engine, move |engine| as_text(engine, &sheet)).await?;
        let cells: Option<Vec<Column>> = plain.fields.iter().map(|field| field.cells().cloned()).collect();
        let file = match base.attributes.iter().chain(&base.tables).find(|old| old.digest == digest) {
            Some(known) => known.file,
            None => {
                let (file, path) = self.store.folder.temp_file()?.into_parts();
                let write = move |engine: &Engine| {
                    Ok(engine.write_sheet(&plain, Format::Parquet, file, &path).map(|()| path)?)
                };
                let file = self.store.adopt(compute(engine, write).await?)?;
                self.store.save(file).await.map(|()| file)?
            }
        };
        // The first reader finds the new master in memory.
        cells.into_iter().for_each(|cells| drop(self.memos.columns.put(file.id, cells)));
        Ok(StoredSheet { name, subject, rows, fields, file, digest })
    }

    pub(super) async fn columns(&self, stored: &StoredSheet) -> Result<Arc<Vec<Column>>> {
        let read = async {
            if stored.fields.is_empty() {
                return Ok(Vec::new());
            }
            let path = self.store.fetch(stored.file).await?;
            compute(&self.read_engine, move |engine| Ok(read_columns(engine, &path)?)).await
        };
        self.memos.columns.get(stored.file.id, read).await
    }

    /// The fields of several stored sheets, side by side.
    pub(super) async fn sheet(&self, name: &str, parts: &[StoredSheet]) -> Result<Sheet> {
        let loads = parts.iter().map(|part| self.columns(part)).collect_vec();
        let columns: Vec<_> = futures::stream::iter(loads).buffered(SHEETS_AT_ONCE).try_collect().await?;
        let fields =
            parts.iter().flat_map(|part| &part.fields).zip(columns.iter().flat_map(|columns| columns.iter()));
        let fields =
            fields.map(|(field, column)| Field::typed(&field.name, column.clone(), field.base, field.extent));
        Ok(Sheet { name: name.to_owned(), fields: fields.collect(), subject: None })
    }
}

pub(super) fn read_columns(engine: &Engine, path: &Path) -> converge_engine::Result<Vec<Column>> {
    Ok(engine.read_own(path)?.table.columns)
}

/// The sheet with its cells as users see them and its fields named by position, and the digest of that,
/// which spares writing it if it is known.
fn as_text(engine: &Engine, sheet: &Sheet) -> Result<(Sheet, String)> {
    let field = |(position, field): (usize, &Field)| -> Result<Field> {
        let mut plain = if field.cells().is_some() {
            Field::text("", field.spelled(engine.store(), sheet.rows())?)
        } else {
            field.clone()
        };
        plain.name = position.to_string();
        Ok(plain)
    };
    let plain =
        Sheet::new(&sheet.name, sheet.fields.iter().enumerate().map(field).collect::<Result<Vec<_>>>()?);
    let digest = plain.digest()?;
    Ok((plain, format!("{digest:032x}")))
}

pub fn digest_of(path: &Path) -> std::io::Result<String> {
    let (mut file, mut hasher, mut block) = (std::fs::File::open(path)?, Xxh3::new(), vec![0; 1 << 20]);
    loop {
        match file.read(&mut block)? {
            0 => return Ok(format!("{:032x}", hasher.digest128())),
            read => hasher.write(&block[..read]),
        }
    }
}
