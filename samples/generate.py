#!/usr/bin/env python3
"""Write the sample feeds of the fictional Fernhollow Bank. Every run gives the same bytes."""

import argparse
from pathlib import Path

from generator import invoices, pnl, products, reference_data, settlements, terminals, trades
from generator.bank import invent_bank


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--out",
        type=Path,
        default=Path(__file__).parent,
        metavar="DIR",
        help="the folder to write into (default: the samples folder)",
    )
    out: Path = parser.parse_args().out
    bank = invent_bank()
    for entity in (trades, settlements, products, pnl, reference_data, terminals, invoices):
        for feed in entity.feeds(bank):
            feed.write(out)


if __name__ == "__main__":
    main()
