"""Time adding one dataset after another to an entity whose master stays the same size."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np

from bench import estate
from bench.client import FINISHED, serving, succeeded
from bench.options import Options
from bench.process import BenchError, scratch_folder

ENTITY = "Growing"
SIZE = """query($name: String) { entity(name: $name) {
  recordCount conflictCount attributes { totalCount } datasets { totalCount } } }"""
LOAD = f"""mutation($name: String!, $file: Upload!) {{
  loadDatasets(entity: $name, files: [$file], asNew: true) {{ {FINISHED} }} }}"""
EARLY = 5
# Each figure is the median of the appends that end so far to either side of its place.
SPAN = 2


@dataclass(frozen=True)
class Growth:
    # By the number of datasets that the entity then has.
    seconds: dict[int, float]


def slices(datasets: int, seed: int) -> dict[str, estate.Slice]:
    """The first is the whole table. The others are of one size, so only their place differs."""
    rng, everything = np.random.default_rng(seed), list(range(estate.ATTRIBUTES + 1))
    planned = [estate.Slice(0, np.arange(estate.RECORDS), everything)]
    for _ in range(datasets - 1):
        columns = rng.choice(estate.ATTRIBUTES, 8, replace=False) + 1
        rows = rng.choice(estate.RECORDS, estate.RECORDS // 4, replace=False)
        planned.append(estate.Slice(0, rows, [0, *columns.tolist()]))
    return {f"feed_{number:05}.csv": part for number, part in enumerate(planned, 1)}


def time_growth(binary: Path, datasets: int, seed: int) -> Growth:
    with scratch_folder() as folder:
        planned = slices(datasets + SPAN, seed)
        estate.write(folder / "feeds", planned, seed)
        with serving(binary, folder) as client:
            times = [
                succeeded(client.upload(LOAD, folder / "feeds" / name, name=ENTITY))
                for name in planned
            ]
            size = client.ask(SIZE, name=ENTITY)[0]
    counts = (size["attributes"]["totalCount"], size["datasets"]["totalCount"])
    if (size["recordCount"], size["conflictCount"], *counts) != (
        estate.RECORDS,
        0,
        estate.ATTRIBUTES + 1,
        len(planned),
    ):
        raise BenchError(f"the master did not stay as it was: {size}")
    places = sorted({EARLY, datasets // 10, datasets // 2, datasets})
    return Growth({place: median(times[place - 1 - SPAN : place + SPAN]) for place in places})


def measure(options: Options) -> Iterator[str]:
    growth = time_growth(options.binary, options.datasets, options.seed)
    yield f"| dataset appended | ms, from upload to published | ratio to the {EARLY}th |"
    yield "|--:|--:|--:|"
    for place, seconds in growth.seconds.items():
        yield f"| {place:,} | {seconds * 1000:,.0f} | {seconds / growth.seconds[EARLY]:.2f} |"
