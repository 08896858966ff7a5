//! Workbooks and Parquet files.
#![cfg(test)]

use std::io::{Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use converge_engine::read::{RawFile, ReadOptions, Reason};
use converge_engine::{Engine, Resources};
use datafusion::arrow::array::{
    ArrayRef, Date32Array, Decimal128Array, Float32Array, Float64Array, Int64Array, RecordBatch, StringArray,
    TimestampMillisecondArray,
};
use datafusion::parquet::arrow::ArrowWriter;
use datafusion::parquet::file::metadata::{ParquetMetaDataReader, ParquetMetaDataWriter};
use datafusion::parquet::file::properties::WriterProperties;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use tempfile::NamedTempFile;

fn read(path: &Path, sheet: Option<&str>) -> Result<RawFile, String> {
    let options = ReadOptions { sheet: sheet.map(str::to_owned), ..ReadOptions::default() };
    Engine::new(&Resources::default()).unwrap().read(path, &options).map_err(|error| error.to_string())
}

fn workbook() -> NamedTempFile {
    let mut book = Workbook::new();
    book.add_worksheet().set_name("Cover").unwrap().write(0, 0, "Monthly report").unwrap();
    let sheet = book.add_worksheet().set_name("Trades").unwrap();
    sheet.write(0, 1, "Trades of January").unwrap();
    sheet.write_row(2, 1, ["id", "day", "amount"]).unwrap();
    let rows = [("007", "2024-01-31", 0.1), ("'=x", "2024-02-01T09:30:00", 1e21), ("9", "2024-02-02", 1e-7)];
    for (row, (id, day, amount)) in (3..).zip(rows) {
        let (day, format) =
            (ExcelDateTime::parse_from_str(day).unwrap(), Format::new().set_num_format("dd/mm/yy"));
        sheet.write(row, 1, id).unwrap().write(row, 3, amount).unwrap();
        sheet.write_datetime_with_format(row, 2, day, &format).unwrap();
    }
    sheet.write(6, 1, "Total").unwrap().write(6, 3, 1e21).unwrap();
    let long = book.add_worksheet().set_name("Long").unwrap();
    long.write_row(0, 0, ["id", "size"]).unwrap();
    for row in 1..=1200 {
        long.write_row(row, 0, [row, 5]).unwrap();
    }
    long.write(1100, 2, "late").unwrap();
    let file = NamedTempFile::new().unwrap();
    book.save(file.path()).unwrap();
    file
}

fn parquet(columns: Vec<(&str, ArrayRef)>) -> NamedTempFile {
    let (batch, file) = (RecordBatch::try_from_iter(columns).unwrap(), NamedTempFile::new().unwrap());
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(1000)).build();
    let mut writer = ArrowWriter::try_new(file.as_file(), batch.schema(), Some(properties)).unwrap();
    writer.write(&batch).unwrap();
    writer.close().unwrap();
    file
}

#[test]
fn the_first_sheet_with_a_table_is_read_as_plain_decimals_and_iso_dates() {
    let file = read(workbook().path(), None).unwrap();
    assert_eq!(file.table.names, ["id", "day", "amount"]);
    assert_eq!(
        file.table.to_rows().unwrap(),
        [
            ["007", "2024-01-31", "0.1"],
            ["'=x", "2024-02-01T09:30:00", "1000000000000000000000"],
            ["9", "2024-02-02", "0.0000001"]
        ]
    );
    let left_out: Vec<_> = file.reading.left_out.iter().map(|line| (line.line, line.reason)).collect();
    assert_eq!(left_out, [(1, Reason::Title), (2, Reason::Empty), (7, Reason::Trailer)]);
    assert_eq!(
        file.warnings,
        ["the sheet `Trades` was read, and not `Cover` and `Long`. Choose with --sheet"]
    );
    assert_eq!(file.line_of(0), Some(4));
}

#[test]
fn a_sheet_is_chosen_by_name_and_keeps_a_late_cell_beside_its_table() {
    let book = workbook();
    let rows = read(book.path(), Some("long")).unwrap().table.to_rows().unwrap();
    assert_eq!((rows.len(), rows[1099].join(",")), (1200, "1100,5,late".to_owned()));
    assert!(read(book.path(), Some("Risk")).unwrap_err().contains("only `Cover`, `Trades` and `Long`"));
}

#[test]
fn parquet_values_become_exact_text() {
    let decimals = Decimal128Array::from(vec![Some(-1050), None]).with_precision_and_scale(30, 2).unwrap();
    let file = parquet(vec![
        ("text", Arc::new(StringArray::from(vec![Some("'=007"), None]))),
        ("double", Arc::new(Float64Array::from(vec![Some(1e21), None]))),
        ("single", Arc::new(Float32Array::from(vec![Some(0.1), None]))),
        ("decimal", Arc::new(decimals)),
        ("day", Arc::new(Date32Array::from(vec![Some(19_753), None]))),
        ("at", Arc::new(TimestampMillisecondArray::from(vec![Some(1500), None]).with_timezone("UTC"))),
    ]);
    assert_eq!(
        read(file.path(), None).unwrap().table.to_rows().unwrap(),
        [
            ["'=007", "1000000000000000000000", "0.1", "-10.50", "2024-01-31", "1970-01-01T00:00:01.500Z"],
            [""; 6]
        ]
    );
}

#[test]
fn parquet_row_groups_keep_their_order_inside_gzip_too() {
    let numbers = || Arc::new(Int64Array::from_iter_values(0..20_000)) as ArrayRef;
    let (plain, packed) = (parquet(vec![("a", numbers()), ("b", numbers())]), NamedTempFile::new().unwrap());
    let mut encoder = flate2::write::GzEncoder::new(packed.as_file(), flate2::Compression::fast());
    std::io::copy(&mut plain.reopen().unwrap(), &mut encoder).unwrap();
    encoder.finish().unwrap();
    let expected: Vec<_> = (0..20_000).map(|number| vec![number.to_string(); 2]).collect();
    assert!(read(packed.path(), None).unwrap().table.to_rows().unwrap() == expected);
}

#[test]
fn a_file_that_was_cut_short_is_refused() {
    for file in [workbook(), parquet(vec![("a", Arc::new(Int64Array::from(vec![1])))])] {
        file.as_file().set_len(100).unwrap();
        assert!(read(file.path(), None).unwrap_err().contains("is not a readable"));
    }
}

#[test]
fn a_workbook_that_unpacks_past_the_limit_is_refused() {
    let file = NamedTempFile::new().unwrap();
    let mut archive = zip::ZipWriter::new(file.as_file());
    archive.start_file("xl/sharedStrings.xml", zip::write::SimpleFileOptions::default()).unwrap();
    (0..130).for_each(|_| std::io::Write::write_all(&mut archive, &[b' '; 1_000_000]).unwrap());
    archive.finish().unwrap();
    assert!(read(file.path(), None).unwrap_err().contains("300 times"));
}

#[test]
fn a_table_that_is_out_of_all_proportion_to_its_file_is_refused() {
    let (mut book, sheet, text) =
        (Workbook::new(), NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
    let page = book.add_worksheet();
    (0..30_000).for_each(|row| _ = page.write_row(row, 0, [1, 2]).unwrap());
    page.write(29_999, 16_383, "stray").unwrap();
    book.save(sheet.path()).unwrap();

    let header: Vec<_> = (0..20_000).map(|column| format!("c{column}")).collect();
    let lines = format!("{}\n{}{}", header.join(","), "x,".repeat(19_999) + "x\n", "x\n".repeat(100_000));
    std::fs::write(text.path(), lines).unwrap();

    // Only its footer is read, so that need only claim the rows.
    let stored = parquet(vec![("a", Arc::new(Int64Array::from(vec![1])))]);
    let small = ParquetMetaDataReader::new().parse_and_finish(stored.as_file()).unwrap();
    let group = small.row_group(0).clone().into_builder().set_num_rows(2_000_000_000).build().unwrap();
    let large = small.into_builder().set_row_groups(vec![group]).build();
    ParquetMetaDataWriter::new(
        stored.reopen().and_then(|mut file| file.seek(SeekFrom::End(0)).map(|_| file)).unwrap(),
        &large,
    )
    .finish()
    .unwrap();

    for file in [sheet, text, stored] {
        assert!(read(file.path(), None).unwrap_err().contains("300 cells for each of its bytes"));
    }
}
