//! Every operation, on every kind of export, made the same way and made differently, over three cycles.

use itertools::{Itertools, iproduct};
use serde_json::Value;

use crate::sandbox::{Sandbox, Table, amount};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Exports {
    Identical,
    /// The second has none of the first's rows, and the third has them again.
    Disjoint,
    Partial,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operation {
    Update,
    CorrectKey,
    InsertRow,
    DeleteRow,
    InsertColumn,
    DeleteColumn,
    RenameColumn,
}
use Operation::*;

fn export(kind: Exports, cycle: usize) -> Table {
    let rows = match kind {
        Exports::Identical => (0..20).collect_vec(),
        Exports::Disjoint => (0..20).map(|row| row + cycle % 2 * 100).collect(),
        Exports::Partial => (0..20 + 3 * cycle).filter(|&row| row != 10 + cycle).collect(),
    };
    let salt = |row: usize| if kind == Exports::Partial && row > 5 { cycle as u64 } else { 0 };
    let row = |row: usize| {
        vec![
            format!("K{row:03}"),
            format!("Firm {row}"),
            format!("Town {}", row % 7),
            amount(row, salt(row)),
            format!("s{}", row % 3),
        ]
    };
    Table {
        names: ["Id", "Name", "City", "Amount", "Spare"].map(String::from).into(),
        rows: rows.into_iter().map(row).collect(),
    }
}

/// What the person always does, by which a copy is known to have their routine in it.
fn routine(mut table: Table) -> Table {
    table.names[3] = "Total".to_owned();
    table
}

/// The routine and one operation: as usual or, with `is_other`, another way or not at all.
fn corrected(table: Table, operation: Operation, is_other: bool) -> Table {
    let mut table = routine(table);
    let (row, way) = (table.rows.iter().position(|row| row[0] == "K002"), usize::from(is_other));
    match (operation, row) {
        (Update, Some(row)) => table.rows[row][2] = ["Leeds", "York"][way].to_owned(),
        (CorrectKey, Some(row)) => table.rows[row][0] = ["K902", "K802"][way].to_owned(),
        (InsertRow, _) => table
            .rows
            .push(["K500", "Late firm", ["Leeds", "York"][way], "1.00", "x"].map(String::from).into()),
        (DeleteRow, Some(row)) if !is_other => drop(table.rows.remove(row)),
        (InsertColumn, _) if !is_other => {
            table.names.push("Remark".to_owned());
            table.rows.iter_mut().for_each(|row| row.push(String::new()));
        }
        (DeleteColumn, _) if !is_other => {
            table.names.pop();
            table.rows.iter_mut().for_each(|row| drop(row.pop()));
        }
        (RenameColumn, _) => table.names[2] = ["Place", "Location"][way].to_owned(),
        _ => {}
    }
    table
}

fn write(sandbox: &Sandbox, name: &str, table: &Table) {
    sandbox.write(name, format!("{}\n{}\n", table.names.join(","), table.lines().join("\n")));
}

fn apply(sandbox: &Sandbox) -> (Value, Table) {
    (sandbox.json("edits apply edits.json source.csv --out out.csv"), sandbox.table("out.csv"))
}

fn three_cycles(kind: Exports, operation: Operation, ends_otherwise: bool) {
    let (sandbox, case) = (Sandbox::with(&[]), format!("{kind:?} {operation:?} {ends_otherwise}"));
    for cycle in 0..3 {
        write(&sandbox, "source.csv", &export(kind, cycle));
        if cycle > 0 {
            let (counts, table) = apply(&sandbox);
            assert_eq!(table, corrected(export(kind, cycle), operation, false), "{case}, cycle {cycle}");
            let is_away = kind == Exports::Disjoint && cycle == 1;
            let expected = match operation {
                Update | CorrectKey if is_away => [1, 0, 1, 0],
                DeleteRow if is_away => [1, 1, 0, 0],
                _ => [2, 0, 0, 0],
            };
            assert_eq!(
                ["applied", "absorbed", "orphaned", "waiting"].map(|count| counts[count].as_u64().unwrap()),
                expected,
                "{case}"
            );
        }
        let is_other = ends_otherwise && cycle == 2;
        write(&sandbox, "copy.csv", &corrected(export(kind, cycle), operation, is_other));
        let learned = sandbox.json("edits learn source.csv copy.csv --out edits.json");
        assert_eq!(
            (&learned["cycle"], &learned["inconsistent"]),
            (&(cycle + 1).into(), &u64::from(is_other).into()),
            "{case}"
        );
    }
    let (counts, table) = apply(&sandbox);
    if !ends_otherwise {
        assert_eq!(
            (table, &counts["waiting"]),
            (corrected(export(kind, 2), operation, false), &0.into()),
            "{case}"
        );
        return;
    }
    let meanwhile = match operation {
        InsertRow => corrected(export(kind, 2), operation, true),
        _ => routine(export(kind, 2)),
    };
    assert_eq!((table, &counts["inconsistent"]), (meanwhile, &1.into()), "{case}");
    let waiting = &counts["unapplied"][0];
    assert!(waiting["history"].as_array().unwrap().len() >= 2, "{case}: {waiting}");
    sandbox.json(&format!("edits decide edits.json --keep {}", waiting["id"]));
    // An edit that was left out has only its old correction to keep.
    let has_other = !matches!(operation, DeleteRow | InsertColumn | DeleteColumn);
    assert_eq!(apply(&sandbox).1, corrected(export(kind, 2), operation, has_other), "{case}");
}

fn every_operation(kind: Exports) {
    let operations = [Update, CorrectKey, InsertRow, DeleteRow, InsertColumn, DeleteColumn, RenameColumn];
    iproduct!(operations, [false, true])
        .for_each(|(operation, ends_otherwise)| three_cycles(kind, operation, ends_otherwise));
}

#[test]
fn on_identical_exports() {
    every_operation(Exports::Identical);
}

#[test]
fn on_disjoint_exports() {
    every_operation(Exports::Disjoint);
}

#[test]
fn on_exports_that_are_partly_the_same() {
    every_operation(Exports::Partial);
}
