"""Write three overlapping trade feeds, a later export of the first, and the right answers."""

import argparse
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.random import Generator
from numpy.typing import NDArray

from bench.scenario import (
    FRONT_OFFICE,
    LEDGER,
    NEXT_FRONT_OFFICE,
    RISK,
    TRUTH,
    WORKING_COPY,
    Answer,
)

Integers = NDArray[np.int64]
# Whether each row of a table is meant.
Rows = NDArray[np.bool_]

# A file is shuffled and written in pieces, so that memory never holds a second whole table.
PIECES = 20

BOOKS = [
    f"{city}{line}{number:02}"
    for city in ("LDN", "NYC", "TKY", "SGP")
    for line in ("RATES", "FX", "CRED", "EQ", "COMM")
    for number in range(2)
]
CURRENCIES = ["USD", "EUR", "GBP", "JPY", "CHF", "AUD", "CAD", "SEK", "NOK", "SGD", "HKD", "NZD"]
DESKS = ["Macro", "Flow", "Exotics", "Treasury", "Prime"]
SYSTEMS = ["ANVIL", "BEACON", "COMPASS"]
FIRM_FORMS = ["Capital Ltd.", "Bank, N.A.", "Partners", "Asset Mgmt"]
SYLLABLES = [
    *("al", "bar", "cor", "dun", "el", "fen", "gal", "har", "in", "jor"),
    *("kel", "lor", "mar", "nor", "os", "pel", "quin", "ros", "sel", "tor"),
]
# Mostly empty. The quotes and the line break rule out a reader that splits on every newline.
COMMENTS = [None] * 46 + ['Amended, see "ticket"', "Late booking", "Split fill\nleg two", "Voice"]
FRONT_OFFICE_COLUMNS = [
    *("TradeId", "TradeDate", "Book", "Trader", "Counterparty", "ISIN", "Side"),
    *("Quantity", "Price", "Currency", "GrossValue", "Venue", "Status", "Comment"),
]
LEDGER_COLUMNS = ["TradeDate", "TradeId", "Posted", "Account", "System", "ISIN", "Currency"]


def words(rng: Generator, count: int) -> list[str]:
    """Pronounceable words of four syllables."""
    base = len(SYLLABLES)
    return [
        "".join(SYLLABLES[code // base**place % base] for place in range(4)).title()
        for code in rng.choice(base**4, count, replace=False)
    ]


def pick(values: Sequence[str | None], indexes: Integers) -> pl.Series:
    return pl.Series(values).gather(indexes)


def draw(rng: Generator, values: Sequence[str | None], count: int) -> pl.Series:
    return pick(values, rng.integers(0, len(values), count))


def padded(numbers: Integers, width: int, prefix: str = "") -> pl.Series:
    return prefix + pl.Series(numbers).cast(pl.String).str.zfill(width)


def decimal(units: Integers, places: int) -> pl.Series:
    """Counts of the last decimal place, as exact text."""
    whole, fraction = np.divmod(np.abs(units), 10**places)
    sign = pick(["", "-"], (units < 0).astype(np.int64))
    return sign + padded(whole, 1) + "." + padded(fraction, places)


def facts(rng: Generator, rows: int, count: int) -> dict[str, pl.Series]:
    """Unrelated columns of amounts, dates, names and codes in turn."""

    def column(kind: int) -> pl.Series:
        if kind == 0:
            return decimal(rng.integers(-(10**8), 10**8, rows), 2)
        if kind == 1:
            return pl.Series(rng.integers(19_000, 20_000, rows)).cast(pl.Date)
        return draw(rng, words(rng, 3000 if kind == 2 else 12), rows)

    return {name: column(index % 4) for index, name in enumerate(words(rng, count))}


def invent_trades(rng: Generator, count: int) -> pl.DataFrame:
    """Every fact that any of the feeds holds, one row a trade."""
    traders, securities = max(80, count // 500), max(60, count // 20)
    trader = rng.integers(0, traders, count)
    book = trader % len(BOOKS)
    security = rng.integers(0, securities, count)
    parties = [
        f"{word} {rng.choice(FIRM_FORMS)}" for word in words(rng, min(20_000, max(30, count // 50)))
    ]
    accounts = padded(rng.integers(0, 10**7, max(40, count // 10)), 9)
    quantity = rng.integers(1, 5000, count) * 10
    price = rng.integers(10_000, 9_000_000, count)
    gross = quantity * price // 100
    misposted = rng.random(count) < 0.001
    return pl.DataFrame(
        {
            "TradeId": padded(rng.permutation(count) * 7 + 1000, 10, "TRD"),
            "TradeDate": pl.Series(rng.integers(19_700, 20_400, count)).cast(pl.Date),
            "Book": pick(BOOKS, book),
            "Trader": padded(trader, 5, "T"),
            "Counterparty": draw(rng, parties, count),
            "ISIN": padded(rng.choice(10**9, securities, replace=False), 10, "ZZ").gather(security),
            "Side": draw(rng, ["BUY", "SELL"], count),
            "Quantity": quantity,
            "Price": decimal(price, 4),
            "Currency": pick(CURRENCIES, security % len(CURRENCIES)),
            "GrossValue": decimal(gross, 2),
            "Venue": draw(rng, ["XLON", "XNYS", "XTKS", "XSES", "XOFF"], count),
            "Status": pick(
                ["NEW", "AMENDED", "SETTLED"], rng.choice(3, count, p=[0.2, 0.05, 0.75])
            ),
            "Comment": draw(rng, COMMENTS, count),
            "Desk": pick(DESKS, rng.permutation(len(BOOKS))[book] % len(DESKS)),
            "System": pick(SYSTEMS, rng.permutation(len(BOOKS))[book] % len(SYSTEMS)),
            "Delta": decimal(rng.integers(-(10**6), 10**6, count), 6),
            "PV": decimal(rng.integers(-(10**10), 10**10, count), 2),
            "RiskClass": pick(["LOW", "MEDIUM", "HIGH"], rng.choice(3, count, p=[0.9, 0.08, 0.02])),
            "Account": accounts.gather(rng.integers(0, len(accounts), count)),
            "Posted": decimal(gross + misposted * 12_345, 2),
        }
    )


def pieces(table: pl.DataFrame, rows: Integers) -> Iterator[pl.DataFrame]:
    return (table[piece] for piece in np.array_split(rows, PIECES))


def write_csv(tables: Iterable[pl.DataFrame], path: Path, **dialect: Any) -> None:
    with path.open("wb") as file:
        for table in tables:
            table.write_csv(file, **dialect)
            dialect["include_header"] = False


def as_risk(trades: pl.DataFrame) -> pl.DataFrame:
    return trades.select(
        RowNumber="RowNumber",
        Ref="TradeId",
        Desk="Desk",
        Cpty=pl.col("Counterparty").str.to_uppercase().str.replace_all(r"[ ,.]+", "_"),
        Qty="Quantity",
        Px="Price",
        Ccy="Currency",
        Delta="Delta",
        PV="PV",
        AsOf=pl.col("TradeDate").dt.strftime("%d/%m/%Y"),
        BookKey=pl.format("{}_{}-{}", "Book", "Currency", "Side"),
        RiskClass="RiskClass",
    )


def numbered(tables: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    first = 1
    for table in tables:
        yield table.with_row_index("RowNumber", first)
        first += len(table)


def write_working_copy(
    front: pl.DataFrame, in_next: Rows, path: Path, rng: Generator
) -> dict[str, Answer]:
    """One edit for every hundred rows: eight in ten change a cell, one deletes and one inserts."""
    tenth = len(front) // 1000
    touched = rng.choice(len(front), 9 * tenth, replace=False)
    deleted, *updated = np.split(touched, [tenth, 5 * tenth, 7 * tenth])
    row = pl.int_range(pl.len())
    corrections = {
        "Counterparty": pl.col("Counterparty") + " (checked)",
        "Price": pl.lit("0.0001"),
        "TradeDate": pl.col("TradeDate") + pl.duration(days=1),
    }
    corrected = front.with_columns(
        pl.when(row.is_in(rows.tolist())).then(new).otherwise(pl.col(name)).alias(name)
        for (name, new), rows in zip(corrections.items(), updated, strict=True)
    )
    inserted = front.head(tenth).with_columns(
        TradeId=padded(np.arange(tenth), 10, "NEW"), Quantity=pl.col("Quantity") + 1
    )
    copy = pl.concat([corrected.filter(~row.is_in(deleted.tolist())), inserted])
    write_csv(pieces(copy, rng.permutation(len(copy))), path)
    orphaned = int((~in_next[touched[tenth:]]).sum())
    absorbed = int((~in_next[deleted]).sum())
    return {
        "edits learn": {"edits": 10 * tenth, "updatedCells": 8 * tenth},
        "edits apply": {
            "applied": 10 * tenth - orphaned - absorbed,
            "orphaned": orphaned,
            "stale": 0,
        },
    }


def compared(in_left: Rows, in_right: Rows, amended: Rows) -> Answer:
    counted = {
        "common": in_left & in_right,
        "differing": in_left & in_right & amended,
        "onlyLeft": in_left & ~in_right,
        "onlyRight": ~in_left & in_right,
    }
    return {"rows": {name: int(rows.sum()) for name, rows in counted.items()}}


def write_scenario(folder: Path, rows: int, rng: Generator, *, edits: bool) -> dict[str, Answer]:
    """Write the files, and return the right answer to each job."""
    count = rows + rows // 20
    trades = invent_trades(rng, count)
    in_front = np.arange(count) < rows
    in_risk = rng.random(count) < np.where(in_front, 0.9, 0.7)
    in_ledger = rng.random(count) < np.where(in_front, 0.8, 0.5)
    in_next = ~in_front | (rng.random(count) > 0.01)
    amended = rng.random(count) < 0.02

    def shuffled(table: pl.DataFrame, wanted: Rows) -> Iterator[pl.DataFrame]:
        return pieces(table, rng.permutation(np.flatnonzero(wanted)))

    front, ledger = trades.select(FRONT_OFFICE_COLUMNS), trades.select(LEDGER_COLUMNS)
    front.head(rows).write_csv(folder / FRONT_OFFICE)
    write_csv(map(as_risk, numbered(shuffled(trades, in_risk))), folder / RISK)
    write_csv(shuffled(ledger, in_ledger), folder / LEDGER, include_header=False, separator="|")
    later = front.with_columns(pl.col("Quantity") + pl.Series(amended * 10))
    write_csv(shuffled(later, in_next), folder / NEXT_FRONT_OFFICE)
    edited = write_working_copy(front[:rows], in_next, folder / WORKING_COPY, rng) if edits else {}

    in_master = in_front | in_risk | in_ledger
    return edited | {
        "merge": {"records": int(in_master.sum())},
        "counts": {
            "frontOffice": rows,
            "frontOfficeAndRisk": int((in_front & in_risk).sum()),
            "inEuros": int((in_master & (trades["Currency"] == "EUR").to_numpy()).sum()),
        },
        "profile": {"rows": int(in_risk.sum()), "primaryKey": ["Ref"]},
        "compare": compared(in_front, in_next, amended),
    }


def generator_parser(description: str) -> argparse.ArgumentParser:
    """With the arguments that `process.generated` gives."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, required=True, help="rows of the first file")
    parser.add_argument("--seed", type=int, required=True)
    return parser


def main() -> None:
    parser = generator_parser(__doc__)
    parser.add_argument("--no-edits", action="store_true", help="leave out the working copy")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(options.seed)
    truth = write_scenario(options.folder, options.rows, rng, edits=not options.no_edits)
    (options.folder / TRUTH).write_text(json.dumps(truth, indent=1))


if __name__ == "__main__":
    main()
