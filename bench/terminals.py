"""Write two systems' records of the same card payments, their rules, and the right answers."""

import json
from pathlib import Path

import numpy as np
import polars as pl

from bench.generate import generator_parser
from bench.scenario import ACQUIRER, GATEWAY, RULES, TRUTH, Answer

YEAR = 365 * 86_400
NEW_YEAR_2025 = 1_735_689_600
WRAPS_AT = 10_000
PAYMENTS_OF_A_TERMINAL = 20_000
SITES = ["LOND", "LEED", "BATH", "YORK", "HULL"]
MOST_DELAY = 90


def condition(left: str, right: str, *, seconds: int | None = None) -> Answer:
    conversions = {
        "event_ts": [{"kind": "epoch", "unit": "SECONDS"}],
        "Taken": [{"kind": "zone", "name": "Europe/London"}],
        "Terminal": [{"kind": "fromBase", "base": 16}],
    }
    return {
        "left": {"columns": [left], "conversions": conversions.get(left, [])},
        "right": {"columns": [right], "conversions": conversions.get(right, [])},
        "test": {"kind": "equal"} if seconds is None else {"kind": "window", "seconds": seconds},
    }


def payments(rng: np.random.Generator, rows: int) -> pl.DataFrame:
    """Each terminal's counter wraps about once in the year."""
    terminals = max(5, rows // PAYMENTS_OF_A_TERMINAL)
    serials = 2**28 + rng.choice(2**30, terminals, replace=False)
    terminal = rng.integers(0, terminals, rows)
    return pl.DataFrame(
        {
            "event_ts": NEW_YEAR_2025 + np.sort(rng.integers(0, YEAR, rows)),
            "delay": rng.integers(0, MOST_DELAY, rows),
            "terminal_serial": serials[terminal],
            "Terminal": pl.Series([f"{serial:08X}" for serial in serials]).gather(terminal),
            "Site": pl.Series(SITES).gather(terminal % len(SITES)),
            "site_id": pl.Series([int.from_bytes(site.encode()) for site in SITES]).gather(
                terminal % len(SITES)
            ),
            "amount": rng.integers(100, 25_000, rows) / 100,
            "is_logged": rng.random(rows) < 0.98,
            "is_settled": rng.random(rows) < 0.96,
        }
    ).with_columns(counter=pl.int_range(pl.len()).over("Terminal") % WRAPS_AT)


def write_systems(folder: Path, rows: int, seed: int) -> Answer:
    both = payments(np.random.default_rng(seed), rows)
    both.filter("is_logged").select(
        "event_ts", "terminal_serial", "site_id", "counter", "amount"
    ).write_csv(folder / GATEWAY, float_precision=2)
    taken = pl.from_epoch(pl.col("event_ts") + pl.col("delay")).dt.replace_time_zone("UTC")
    both.filter("is_settled").sample(fraction=1, shuffle=True, seed=seed).select(
        "Site",
        "Terminal",
        Receipt="counter",
        Taken=taken.dt.convert_time_zone("Europe/London").dt.strftime("%d/%m/%Y %H:%M:%S"),
        Value="amount",
    ).write_csv(folder / ACQUIRER, float_precision=2)
    conditions = [
        condition("terminal_serial", "Terminal"),
        condition("counter", "Receipt"),
        condition("event_ts", "Taken", seconds=MOST_DELAY),
    ]
    rules = {"formatVersion": 1, "passes": [{"conditions": conditions}]}
    (folder / RULES).write_text(json.dumps(rules))
    return {"reconcile": {"pairs": both.filter("is_logged", "is_settled").height}}


def write_keyed(folder: Path, rows: int, seed: int) -> Answer:
    """The same payments with a reference that both sides have. One in fifty repeats."""
    rng = np.random.default_rng(seed)
    numbers = np.where(rng.random(rows) < 0.02, rng.integers(0, rows, rows), np.arange(rows))
    both = payments(rng, rows).with_columns(
        Reference=pl.format("PAY{}", pl.Series(10**9 + numbers * 7))
    )
    sides = both.filter("is_logged"), both.filter("is_settled")
    for side, name in zip(sides, (GATEWAY, ACQUIRER), strict=True):
        side.sample(fraction=1, shuffle=True, seed=seed).select(
            "Reference", "event_ts", "Terminal", "Site", "counter", "amount"
        ).write_csv(folder / name, float_precision=2)
    left, right = (side.group_by("Reference").len() for side in sides)
    pairs = left.join(right, on="Reference").select(pl.min_horizontal("len", "len_right").sum())
    return {"pairs": pairs.item()}


def main() -> None:
    parser = generator_parser(__doc__)
    parser.add_argument("--keyed", action="store_true", help="give both sides one reference")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    write = write_keyed if options.keyed else write_systems
    truth = write(options.folder, options.rows, options.seed)
    (options.folder / TRUTH).write_text(json.dumps(truth))


if __name__ == "__main__":
    main()
