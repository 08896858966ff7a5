"""Polars merges the three feeds, given their keys, formats and mappings."""

import polars as pl

from bench.peers import Task, run_timed
from bench.scenario import MASTER, Answer

KEY = "TradeId"
RISK_ATTRIBUTES = {
    "Ref": KEY,
    "Cpty": "Counterparty",
    "Qty": "Quantity",
    "Px": "Price",
    "Ccy": "Currency",
    "AsOf": "TradeDate",
}
LEDGER_SCHEMA = {
    "TradeDate": pl.Date,
    KEY: pl.String,
    "GrossValue": pl.Float64,
    "Account": pl.String,
    "System": pl.String,
    "ISIN": pl.String,
    "Currency": pl.String,
}


def absorb(master: pl.LazyFrame, feed: pl.LazyFrame) -> pl.LazyFrame:
    """Join a feed. Where both have an attribute, the master's value wins."""
    attributes = master.collect_schema()
    shared = [name for name in feed.collect_schema() if name in attributes and name != KEY]
    return (
        master.join(feed, on=KEY, how="full", coalesce=True)
        .with_columns(pl.coalesce(name, f"{name}_right") for name in shared)
        .drop(f"{name}_right" for name in shared)
    )


def merge(task: Task) -> Answer:
    front_file, risk_file, ledger_file = task.files
    front = pl.scan_csv(front_file, schema_overrides={"TradeDate": pl.Date})
    risk = (
        pl.scan_csv(risk_file)
        .drop("Desk", "BookKey")
        .with_columns(pl.col("AsOf").str.to_date("%d/%m/%Y"))
        .rename(RISK_ATTRIBUTES)
    )
    ledger = pl.scan_csv(ledger_file, separator="|", has_header=False, schema=LEDGER_SCHEMA)
    master = absorb(absorb(front, risk), ledger.drop("System"))
    master.sink_parquet(task.out / MASTER, compression="snappy", maintain_order=False)
    return {"records": pl.scan_parquet(task.out / MASTER).select(pl.len()).collect().item()}


if __name__ == "__main__":
    run_timed(merge)
