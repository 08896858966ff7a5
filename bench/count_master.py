"""Print the size of a master in Parquet or CSV, whichever contender wrote it."""

import json
import sys

import polars as pl


def main() -> None:
    path = sys.argv[1]
    is_text = path.endswith(".csv")
    master = pl.scan_csv(path, infer_schema=False) if is_text else pl.scan_parquet(path)
    filled = pl.sum_horizontal(pl.all().count().cast(pl.Int64))
    size = master.select(records=pl.len(), filledCells=filled).collect(engine="streaming")
    print(json.dumps(size.row(0, named=True) | {"columns": len(master.collect_schema())}))


if __name__ == "__main__":
    main()
