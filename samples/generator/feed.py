"""A sample file and how it is written."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Row = Mapping[str, object]


@dataclass(frozen=True)
class Feed:
    """One exported file. The keys of its rows are its column names, in order."""

    path: str
    rows: Sequence[Row]
    delimiter: str = ","
    header: bool = True
    title: str | None = None
    trailer: str | None = None

    def write(self, folder: Path) -> None:
        target = folder / self.path
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(
                file, list(self.rows[0]), delimiter=self.delimiter, lineterminator="\n"
            )
            if self.title:
                file.write(f"{self.title}\n")
            if self.header:
                writer.writeheader()
            writer.writerows(self.rows)
            if self.trailer:
                file.write(f"{self.trailer}\n")
