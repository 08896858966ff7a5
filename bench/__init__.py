"""Times Converge beside DuckDB and Polars on generated data. Run it with scripts/bench."""
