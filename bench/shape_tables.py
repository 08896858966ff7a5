"""Invent the table behind each shape, and say how its feeds divide it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.random import Generator

from bench.generate import BOOKS, Integers, draw, facts, padded, pick, words

KEY = "OrderId"
# Every shape's first feed has it. It is what the next export amends.
AMENDED = "Quantity"
WIDE_COLUMNS = 500
MANY_FEEDS = 30


@dataclass(frozen=True)
class Design:
    # Every fact, one row a record. No cell is empty.
    table: pl.DataFrame
    # The columns of each feed.
    feeds: list[list[str]]
    key: tuple[str, ...] = (KEY,)
    # Set where the second feed has a row for each value of this column, and not for each record.
    looked_up: str | None = None
    encoding: str | None = None
    suffix: str = ".csv"


def identifiers(numbers: Integers, prefix: str = "ORD") -> pl.Series:
    return padded(numbers * 7 + 1000, 9, prefix)


def orders(rng: Generator, rows: int, columns: int = 8) -> Design:
    """Both feeds have the key, the quantity, and half of their other columns in common."""
    others = facts(rng, rows, columns - 2 + (columns - 2) // 2)
    ids, quantities = identifiers(rng.permutation(rows)), rng.integers(1, 5000, rows) * 10
    table = pl.DataFrame({KEY: ids, AMENDED: quantities, **others})
    return Design(table, [table.columns[:columns], [KEY, AMENDED, *table.columns[2 - columns :]]])


def with_columns(design: Design, *, first: pl.Series, both: pl.Series, second: pl.Series) -> Design:
    left, right = design.feeds
    feeds = [[*left, first.name, both.name], [*right, both.name, second.name]]
    return replace(design, table=design.table.with_columns(first, both, second), feeds=feeds)


def phrases(rng: Generator, parts: list[str], rows: int, length: int) -> pl.Series:
    drawn = pl.DataFrame([draw(rng, parts, rows).alias(str(n)) for n in range(length)])
    return drawn.select(pl.concat_str(pl.all(), separator=" ")).to_series()


def wide(rng: Generator, rows: int) -> Design:
    return orders(rng, rows, WIDE_COLUMNS)


def text(rng: Generator, rows: int) -> Design:
    """Cells of about 2 kB and 3 kB, with commas, quotes and line breaks."""
    vocabulary = [word.lower() for word in words(rng, 2000)]
    forms = ["{}."] * 3 + ['"{}",', "{};\n"]
    sentences = [rng.choice(forms).format(line) for line in phrases(rng, vocabulary, 5000, 8)]
    terms, notes, reply = (phrases(rng, sentences, rows, length) + "." for length in (20, 30, 20))
    return with_columns(
        orders(rng, rows, 4),
        first=terms.alias("Terms"),
        both=notes.alias("Notes"),
        second=reply.alias("Reply"),
    )


def composite(rng: Generator, rows: int) -> Design:
    """Positions by day, book and product. They fill half of the places that the three allow."""
    side = max(4, round((2 * rows) ** (1 / 3)))
    books = min(side, len(BOOKS))
    days = 2 * rows // (books * side) + 1
    day, book, product = np.unravel_index(
        np.sort(rng.choice(days * books * side, rows, replace=False)), (days, books, side)
    )
    key = {
        "BusinessDate": pl.Series(day + 19_000).cast(pl.Date),
        "Book": pick(BOOKS, book),
        "Product": identifiers(product, "ZZ"),
    }
    plain = orders(rng, rows, 6)
    feeds = [[*key, *feed[1:]] for feed in plain.feeds]
    return Design(plain.table.drop(KEY).with_columns(**key), feeds, tuple(key))


def windows(rng: Generator, rows: int) -> Design:
    """Has the euro sign and the curly quotes, which Latin-1 lacks."""
    names = ["Müller", "Søren", "François", "Peña", "Šimek", "Cœur", "Åberg", "Weiß", "João", "Zoë"]
    remarks = ["“réglé”", "payé en €", "geprüft", "año…", "größer", "à vérifier"]
    design = with_columns(
        orders(rng, rows, 6),
        first=phrases(rng, remarks, rows, 2).alias("Remark"),
        both=phrases(rng, names, rows, 3).alias("Customer"),
        second=phrases(rng, remarks, rows, 2).alias("Reply"),
    )
    return replace(design, encoding="cp1252")


def excel(rng: Generator, rows: int) -> Design:
    design = orders(rng, rows)
    # The amounts are exact text, and a workbook would hold them as numbers.
    amounts = pl.col(design.table.columns[2::4]).cast(pl.Float64)
    return replace(design, table=design.table.with_columns(amounts), suffix=".xlsx")


def feeds(rng: Generator, rows: int) -> Design:
    """Each feed has two columns of its own, and two of the first feed's."""
    table = orders(rng, rows, 2).table.with_columns(**facts(rng, rows, 4 + 2 * MANY_FEEDS))
    first, own = table.columns[:8], table.columns[8:]
    others = [
        [KEY, *rng.choice(first[1:], 2, replace=False).tolist(), *own[start : start + 2]]
        for start in range(0, len(own), 2)
    ]
    return Design(table, [first, *others])


def skewed(rng: Generator, rows: int) -> Design:
    """Orders and their accounts. A quarter of the orders are of one account."""
    plain, accounts = orders(rng, rows), max(50, rows // 5)
    account = (rng.zipf(1.3, rows) - 1) % accounts
    about = pl.DataFrame(facts(rng, accounts, 3)).rename(lambda name: f"Account{name}")
    about = about.with_columns(AccountId=identifiers(rng.permutation(accounts), "ACC"))
    table = plain.table.select(plain.feeds[0]).hstack(about[account])
    return Design(table, [[*plain.feeds[0], "AccountId"], about.columns], looked_up="AccountId")


def repeated(rng: Generator, rows: int) -> Design:
    """Three rows in a hundred have another's key, and a quarter of those have the same one."""
    design = orders(rng, rows)
    owner = np.where(rng.random(rows) < 0.03, (rng.zipf(1.3, rows) - 1) % rows, np.arange(rows))
    return replace(design, table=design.table.with_columns(design.table[KEY].gather(owner)))


DESIGNS: dict[str, Callable[[Generator, int], Design]] = {
    design.__name__: design
    for design in (wide, text, composite, windows, excel, feeds, skewed, repeated)
}
