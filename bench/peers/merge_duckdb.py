"""DuckDB finds the keys, joins and mappings, and merges the feeds.

Like Converge, it looks for each mapping in a sample and confirms it on all rows. Unlike
Converge, it drops determined and composite columns, and keeps no conflicts or lineage.
In the SQL, `f` is the feed and `m` the master.
"""

from dataclasses import dataclass
from pathlib import Path

from bench.peers import Task, run_timed
from bench.peers.database import SAMPLE_ROWS, Database, Kind, literal
from bench.scenario import MASTER, Answer

MIN_AGREEMENT = 0.95
# A determinant's values must repeat, or it would determine every column.
MAX_DETERMINANT_VALUES = SAMPLE_ROWS // 4


@dataclass(frozen=True)
class Mapping:
    column: str
    # An aggregate over all joined rows that is true when the mapping holds.
    test: str
    # The attribute that the column fills. A column that fills none is redundant.
    fills: str | None = None


def canonical(expression: str, kind: Kind) -> str:
    if kind != "text":
        return expression
    return f"regexp_replace(lower({expression}), '[^a-z0-9]', '', 'g')"


def mostly(condition: str) -> str:
    return f"avg(({condition})::INT) >= {MIN_AGREEMENT}"


class Merge:
    """The merge of the table `feed` into the table `master`."""

    def __init__(self, db: Database, key: str) -> None:
        self.db = db
        self.columns = db.columns("feed")
        self.attributes = db.columns("master")
        self.on = f'f."{key}" = m."{self.join_attribute(key)}"'

    def query(self) -> str:
        mappings = self.confirmed(self.propose())
        fillers = {mapping.fills: mapping.column for mapping in mappings}
        mapped = {mapping.column for mapping in mappings}
        selected = [
            f'coalesce(m."{name}", f."{fillers[name]}") AS "{name}"'
            if name in fillers
            else f'm."{name}"'
            for name in self.attributes
        ] + [f'f."{name}"' for name in self.columns if name not in mapped]
        return f"SELECT {', '.join(selected)} FROM master m FULL JOIN feed f ON {self.on}"

    def join_attribute(self, key: str) -> str:
        return max(
            (name for name, kind in self.attributes.items() if kind == self.columns[key]),
            key=lambda name: self.db.value(
                f'SELECT count(*) FROM master WHERE "{name}" IN (SELECT "{key}" FROM few)'
            ),
        )

    def propose(self) -> list[Mapping]:
        self.pair_sample()
        mappings = self.same_columns()
        same = {mapping.column for mapping in mappings}
        determinants = self.determinants()
        for column, kind in self.columns.items():
            if kind == "text" and column not in same:
                mapping = self.determined(column, determinants) or self.composite(column)
                if mapping:
                    mappings.append(mapping)
        return mappings

    def confirmed(self, mappings: list[Mapping]) -> list[Mapping]:
        holds = self.db.aggregates(
            (mapping.test for mapping in mappings), f"feed f JOIN master m ON {self.on}"
        )
        return [mapping for mapping, held in zip(mappings, holds, strict=True) if held]

    def pair_sample(self) -> None:
        """Make the table `pairs`: the sample beside its records, in canonical form."""
        selected = [f'f."{name}" AS "raw_{name}"' for name in self.columns]
        for side, kinds in (("f", self.columns), ("m", self.attributes)):
            selected += [
                canonical(f'{side}."{name}"', kind) + f' AS "{side}_{name}"'
                for name, kind in kinds.items()
            ]
        self.db.execute(
            f"CREATE OR REPLACE TABLE pairs AS SELECT {', '.join(selected)} "
            f"FROM few f JOIN master m ON {self.on}"
        )

    def same_columns(self) -> list[Mapping]:
        candidates = [
            (column, attribute)
            for column, kind in self.columns.items()
            for attribute in self.attributes
            if self.attributes[attribute] == kind
        ]
        agree = self.db.aggregates(
            (mostly(f'"f_{column}" = "m_{attribute}"') for column, attribute in candidates), "pairs"
        )
        return [self.same(*pair) for pair, agrees in zip(candidates, agree, strict=True) if agrees]

    def same(self, column: str, attribute: str) -> Mapping:
        left, right, kind = f'f."{column}"', f'm."{attribute}"', self.columns[column]
        # Most values are equal as written, which spares the regular expression.
        equal = (
            f"CASE WHEN {left} = {right} THEN true "
            f"ELSE {canonical(left, kind)} = {canonical(right, kind)} END"
        )
        return Mapping(column, mostly(equal), fills=attribute)

    def determinants(self) -> list[tuple[int, str]]:
        """The attributes whose values repeat, with their number of values, fewest first."""
        sizes = self.db.aggregates(
            (f'count(DISTINCT "m_{name}")' for name in self.attributes), "pairs"
        )
        return sorted(
            (size, name)
            for size, name in zip(sizes, self.attributes, strict=True)
            if 1 < size < MAX_DETERMINANT_VALUES
        )

    def determined(self, column: str, determinants: list[tuple[int, str]]) -> Mapping | None:
        def combinations(attribute: str, value: str) -> str:
            return f"count(DISTINCT hash({attribute}, {value})) FILTER ({attribute} IS NOT NULL)"

        counts = self.db.aggregates(
            (combinations(f'"m_{name}"', f'"f_{column}"') for _, name in determinants), "pairs"
        )
        for (size, name), count in zip(determinants, counts, strict=True):
            if count == size:
                on_all_rows = combinations(f'm."{name}"', f'f."{column}"')
                return Mapping(column, f'{on_all_rows} = count(DISTINCT m."{name}")')
        return None

    def composite(self, column: str) -> Mapping | None:
        sections = f"regexp_split_to_array(\"raw_{column}\", '[-_ ]')"
        fewest, most = self.db.row(
            f"SELECT min(n), max(n) FROM (SELECT len({sections}) AS n FROM pairs)"
        )
        if not fewest == most > 1:
            return None
        texts = [name for name, kind in self.attributes.items() if kind == "text"]
        parts = []
        for position in range(1, most + 1):
            agree = self.db.aggregates(
                (mostly(f'section = "m_{name}"') for name in texts),
                f"(SELECT lower({sections}[{position}]) AS section, * FROM pairs)",
            )
            if True not in agree:
                return None
            parts.append(f'm."{texts[agree.index(True)]}"')
        written = f"replace(replace(f.\"{column}\", '-', '_'), ' ', '_')"
        return Mapping(column, mostly(f"{written} = concat_ws('_', {', '.join(parts)})"))


def merge(task: Task) -> Answer:
    first, *middle, last = task.files
    db = Database()

    def merged_with(file: Path) -> str:
        db.load_feed(literal(file))
        return Merge(db, db.find_key()).query()

    db.load_feed(literal(first))
    key = db.find_key()
    db.execute("ALTER TABLE feed RENAME TO master")
    for file in middle:
        db.execute(f"CREATE OR REPLACE TABLE master AS {merged_with(file)}")
    records = db.value(f"COPY ({merged_with(last)}) TO {literal(task.out / MASTER)}")
    return {"records": records, "primaryKey": [key]}


if __name__ == "__main__":
    run_timed(merge)
