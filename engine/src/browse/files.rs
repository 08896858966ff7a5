//! Files and folders as tables for SQL. A folder's files are one table, and a folder such as `day=2025-03-31` adds a column.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use datafusion::catalog::TableProvider;
use datafusion::common::Column as Named;
use datafusion::datasource::file_format::parquet::ParquetFormat;
use datafusion::datasource::listing::{ListingOptions, ListingTable, ListingTableConfig, ListingTableUrl};
use datafusion::error::DataFusionError;
use datafusion::functions::core::expr_fn::nullif;
use datafusion::prelude::{Expr, SessionContext, cast, lit};
use itertools::Itertools;
use walkdir::WalkDir;

use super::SqlTable;
use crate::table::{Column, ColumnBuilder};
use crate::values::Values;
use crate::{Engine, Error, Result, Settings};

const PARQUET: &str = ".parquet";
const ENDINGS: [&str; 8] = [".csv", ".tsv", ".txt", ".psv", ".dat", ".xlsx", PARQUET, ".gz"];
/// What Hive calls the folder of the rows that have no value.
const NO_VALUE: &str = "__HIVE_DEFAULT_PARTITION__";

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Writers leave markers and checksums such as `_SUCCESS` among their files.
fn is_hidden(path: &Path) -> bool {
    name_of(path).starts_with(['.', '_'])
}

/// A file is one table. A folder is one, and so is each file and folder in it. Names have no extension.
pub fn tables_at(path: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let path = path.canonicalize()?;
    let within: Vec<_> = if path.is_dir() { path.read_dir()?.try_collect()? } else { Vec::new() };
    let within = within.iter().map(|entry| entry.path()).filter(|path| {
        !(is_hidden(path) || path.is_symlink() || (path.is_dir() && name_of(path).contains('=')))
    });
    let named = |path: PathBuf| {
        let mut name = name_of(&path);
        while let Some(ending) =
            ENDINGS.iter().find(|ending| path.is_file() && name.to_ascii_lowercase().ends_with(**ending))
        {
            name.truncate(name.len() - ending.len());
        }
        (name, path)
    };
    let all = within.sorted().map(named).collect_vec();
    let own = Some(named(path)).filter(|own| all.iter().all(|other| other.0 != own.0));
    // Two files that differ only in their extensions go by their whole names.
    let clashing = all.iter().map(|(name, _)| name.clone()).duplicates().collect_vec();
    let all = all
        .into_iter()
        .map(|(name, path)| (if clashing.contains(&name) { name_of(&path) } else { name }, path));
    Ok(all.chain(own).collect())
}

pub(super) enum Opened {
    Parquet(PathBuf),
    Text(SqlTable),
}

/// There is at least one.
fn files_under(name: &str, root: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(root).sort_by_file_name().into_iter();
    let entries: Vec<_> = walk
        .filter_entry(|it| it.depth() == 0 || !is_hidden(it.path()))
        .try_collect()
        .map_err(|error| Error::Sql(format!("cannot read `{name}`: {error}")))?;
    let files =
        entries.into_iter().filter(|it| it.file_type().is_file()).map(|it| it.into_path()).collect_vec();
    if files.is_empty() { Err(Error::Sql(format!("the folder `{name}` has no files"))) } else { Ok(files) }
}

/// The names and values in the folders between them.
fn partitions<'a>(root: &Path, file: &'a Path) -> impl Iterator<Item = (&'a str, &'a str)> {
    let folders = file.strip_prefix(root).ok().and_then(Path::parent).into_iter().flatten();
    folders.filter_map(|folder| folder.to_str()?.split_once('='))
}

impl Engine {
    /// The key of a table's first file, and the columns that its folders add. It is empty if no key is unique.
    pub fn key_of_files(&self, name: &str, root: &Path, settings: &Settings) -> Result<Vec<String>> {
        let first = files_under(name, root)?.remove(0);
        let mut dataset = self.dataset(&first, &Default::default(), settings)?;
        self.run(|| self.find_keys(&mut dataset, settings, 1))?;
        if !dataset.keys.first().is_some_and(|key| key.unique) {
            return Ok(Vec::new());
        }
        let added = partitions(root, &first).map(|(name, _)| name.to_owned());
        Ok(dataset.names(dataset.key()).into_iter().chain(added).collect())
    }

    /// Parquet keeps its own types. Any other file is read and typed as for a merge.
    pub(super) fn open_files(&self, name: &str, root: &Path, settings: &Settings) -> Result<Opened> {
        let files = files_under(name, root)?;
        if files.iter().all(|file| name_of(file).ends_with(PARQUET)) {
            return Ok(Opened::Parquet(root.to_owned()));
        }
        let (mut columns, mut rows): (Vec<(String, ColumnBuilder)>, usize) = (Vec::new(), 0);
        let mut typed = Vec::new();
        for file in &files {
            let dataset = self.dataset(file, &Default::default(), settings)?;
            if file == root {
                (rows, typed) =
                    (dataset.rows(), dataset.columns.into_iter().map(|it| (it.name, it.values)).collect());
                break;
            }
            // A part's few dates may leave their order open, where all the parts together do not.
            let own = dataset.columns.iter().map(|it| {
                Ok((
                    it.name.clone(),
                    if it.values.matches_as.is_date() && settings.date_order.is_none() {
                        it.raw.clone()
                    } else {
                        it.values.shown.clone()
                    },
                ))
            });
            let partitions = partitions(root, file).map(|(name, value)| {
                let value = percent_encoding::percent_decode_str(if value == NO_VALUE { "" } else { value })
                    .decode_utf8_lossy();
                Ok((
                    name.to_owned(),
                    Column::from_texts(self.store(), std::iter::repeat_n(value, dataset.rows()))?,
                ))
            });
            let own: Vec<(String, Column)> = own.chain(partitions).collect::<Result<_>>()?;
            for (name, _) in &own {
                if columns.iter().all(|known| known.0 != *name) {
                    let mut builder = ColumnBuilder::new(self.store());
                    builder.extend(std::iter::repeat_n("", rows))?;
                    columns.push((name.clone(), builder));
                }
            }
            for (name, builder) in &mut columns {
                match own.iter().find(|it| it.0 == *name) {
                    Some((_, cells)) => cells.append_to(builder)?,
                    None => builder.extend(std::iter::repeat_n("", dataset.rows()))?,
                }
            }
            rows += dataset.rows();
        }
        for (name, builder) in columns {
            typed.push((name, Values::detect(&builder.finish()?, false)?));
        }
        let fields = typed.iter().map(|(name, values)| (name.clone(), values.base, values.extent)).collect();
        let load = Box::new(move |position: usize| Ok(typed[position].1.shown.clone()));
        Ok(Opened::Text(SqlTable { name: name.to_owned(), rows, fields, load }))
    }
}

pub(super) async fn parquet(
    context: &SessionContext,
    path: &Path,
) -> datafusion::error::Result<Arc<dyn TableProvider>> {
    let url =
        if path.is_dir() { url::Url::from_directory_path(path) } else { url::Url::from_file_path(path) };
    let url = url.map_err(|()| DataFusionError::Plan(format!("{} is no whole path", path.display())))?;
    let (state, options) =
        (context.state(), ListingOptions::new(Arc::new(ParquetFormat::new())).with_file_extension(PARQUET));
    let mut config =
        ListingTableConfig::new(ListingTableUrl::try_new(url, None)?).with_listing_options(options);
    if path.is_dir() {
        config = config.infer_partitions_from_path(&state).await?;
    }
    let table = ListingTable::try_new(config.infer_schema(&state).await?)?;
    let partitions = table.options().table_partition_cols.iter().map(|(name, _)| name.clone()).collect_vec();
    let column = |name: &String| match Expr::Column(Named::new_unqualified(name)) {
        own if partitions.contains(name) => {
            nullif(cast(own, datafusion::arrow::datatypes::DataType::Utf8), lit(NO_VALUE)).alias(name)
        }
        own => own,
    };
    let columns = table.schema().fields().iter().map(|field| column(field.name())).collect_vec();
    Ok(context.read_table(Arc::new(table))?.select(columns)?.into_view())
}
