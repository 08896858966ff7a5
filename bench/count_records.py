"""Print the number of records in a Parquet file, whichever contender wrote it."""

import sys

import polars as pl

if __name__ == "__main__":
    print(pl.scan_parquet(sys.argv[1]).select(pl.len()).collect().item())
