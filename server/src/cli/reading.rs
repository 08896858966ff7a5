//! The flags that override how files are read, and the file of rejects.

use std::path::{Path, PathBuf};

use converge_engine::Engine;
use converge_engine::export::{Field, Folder, Format, Sheet};
use converge_engine::merge::Input;
use converge_engine::read::{RawFile, ReadOptions};
use converge_engine::table::Column;
use itertools::Itertools;

use super::{Error, Result};

#[derive(clap::Args)]
#[command(
    next_help_heading = "Reading (for all files, or for one FILE, given by name or by position from 1)"
)]
pub struct ReadingFlags {
    /// One character, tab, space or none
    #[arg(long, value_name = "[FILE=]CHAR")]
    delimiter: Vec<String>,

    /// The first row names the columns
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    header: Vec<String>,

    /// The first row is data
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    no_header: Vec<String>,

    /// Such as utf-8, utf-16le or windows-1252
    #[arg(long, value_name = "[FILE=]NAME")]
    encoding: Vec<String>,

    /// The sheet of a workbook
    #[arg(long, value_name = "[FILE=]NAME")]
    sheet: Vec<String>,

    /// One character, or none
    #[arg(long, value_name = "[FILE=]CHAR", hide_short_help = true)]
    quote: Vec<String>,

    /// How a quote is written inside quotes: double or backslash
    #[arg(long, value_name = "[FILE=]HOW", hide_short_help = true)]
    escape: Vec<String>,

    /// How many lines stand above the table
    #[arg(long, value_name = "[FILE=]N", hide_short_help = true)]
    skip_lines: Vec<String>,

    /// The last line is a trailer
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true, default_missing_value = "", hide_short_help = true)]
    trailer: Vec<String>,

    /// The last line is a row
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true, default_missing_value = "", hide_short_help = true)]
    no_trailer: Vec<String>,

    /// Set broken rows aside in this CSV file, where they would be an error
    #[arg(long, value_name = "PATH")]
    rejects: Option<PathBuf>,
}

impl ReadingFlags {
    pub fn inputs(&self, paths: &[PathBuf]) -> Result<Vec<Input>> {
        (0..paths.len())
            .map(|index| {
                Ok(Input { path: paths[index].clone(), reading: self.options(paths, index)?, edits: None })
            })
            .collect()
    }

    fn options(&self, paths: &[PathBuf], index: usize) -> Result<ReadOptions> {
        let is_known = |name: &str| (0..paths.len()).any(|index| names(name, paths, index));
        let unknown = |flag, name: &str| Error::UnknownFile { flag, name: name.to_owned() };
        // A value for this file wins over one for all files.
        let value = |flag: &'static str, given: &[String]| -> Result<Option<String>> {
            let (mut own, mut general) = (None, None);
            for text in given {
                match text.split_once('=').filter(|(name, _)| !name.is_empty()) {
                    Some((name, value)) if names(name, paths, index) => own = Some(value),
                    Some((name, _)) if !is_known(name) => return Err(unknown(flag, name)),
                    Some(_) => {}
                    None => general = Some(text.as_str()),
                }
            }
            Ok(own.or(general).map(str::to_owned))
        };
        let switch = |flag: &'static str, on: &[String], off: &[String]| -> Result<Option<bool>> {
            let given =
                on.iter().map(|name| (name, true)).chain(off.iter().map(|name| (name, false))).collect_vec();
            if let Some((name, _)) = given.iter().find(|(name, _)| !name.is_empty() && !is_known(name)) {
                return Err(unknown(flag, name));
            }
            let own = given.iter().find(|(name, _)| names(name, paths, index));
            Ok(own.or(given.iter().find(|(name, _)| name.is_empty())).map(|(_, on)| *on))
        };
        let lines = |value: String| {
            value.parse().map_err(|_| Error::Flag { flag: "--skip-lines", needs: "a whole number", value })
        };
        Ok(ReadOptions {
            delimiter: value("--delimiter", &self.delimiter)?,
            quote: value("--quote", &self.quote)?,
            escape: value("--escape", &self.escape)?,
            encoding: value("--encoding", &self.encoding)?,
            sheet: value("--sheet", &self.sheet)?,
            skip_lines: value("--skip-lines", &self.skip_lines)?.map(lines).transpose()?,
            header: switch("--header or --no-header", &self.header, &self.no_header)?,
            trailer: switch("--trailer or --no-trailer", &self.trailer, &self.no_trailer)?,
            set_aside_bad_rows: self.rejects.is_some().then_some(true),
        })
    }

    /// Writes the file of rejects, if one was asked for, ready to be published with the `results`.
    /// It never takes the place of one of those, of the `files`, or of the `others` that were read.
    pub fn stage_rejects<'a>(
        &self,
        engine: &Engine,
        files: impl Iterator<Item = &'a RawFile>,
        others: &[&Option<PathBuf>],
        results: Option<&Folder>,
    ) -> Result<Option<Folder>> {
        let Some(path) = &self.rejects else { return Ok(None) };
        if results.is_some_and(|results| results.will_write(path)) {
            return Err(Error::Flag {
                flag: "--rejects",
                needs: "a path that no result has",
                value: path.display().to_string(),
            });
        }
        let files = files.collect_vec();
        let rows = files.iter().flat_map(|file| file.rejects.iter().map(move |reject| (file, reject)));
        let rows = rows
            .map(|(file, reject)| {
                [
                    file.path.display().to_string(),
                    reject.line.to_string(),
                    reject.cause.clone(),
                    reject.text.clone(),
                ]
            })
            .collect_vec();
        let field = |(index, name)| {
            Column::from_texts(engine.store(), rows.iter().map(|row| &row[index]))
                .map(|cells| Field::text(name, cells))
        };
        let fields: Vec<Field> =
            ["file", "line", "cause", "text"].into_iter().enumerate().map(field).try_collect()?;
        let inputs = files.iter().map(|file| &file.path).chain(others.iter().copied().flatten());
        let (folder, name) = Folder::stage_file(engine, path, &inputs.cloned().collect_vec())?;
        engine.export_as(&Sheet::new("rejects", fields), Format::Csv, &folder, name)?;
        Ok(Some(folder))
    }
}

/// Whether `name` is the path, file name, stem or position of one of the files.
pub fn names(name: &str, paths: &[PathBuf], index: usize) -> bool {
    let path = &paths[index];
    path == Path::new(name)
        || [path.file_name(), path.file_stem()].contains(&Some(name.as_ref()))
        || name.parse() == Ok(index + 1)
}
