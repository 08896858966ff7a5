"""DuckDB merges any feeds, given their key. Columns of one name are one attribute."""

from bench.peers import Task, run_timed
from bench.peers.database import Database, literal, names, with_turns
from bench.scenario import MASTER, Answer


def merge(task: Task) -> Answer:
    db, key = Database(), task.key
    sources = [db.source(file, task) for file in task.files]
    holders: dict[str, list[str]] = {}
    for number, source in enumerate(sources):
        for name in db.header(task.files[number], source):
            holders.setdefault(name, []).append(f'f{number}."{name}"')
    if task.repeats:
        shared = names(name for name, cells in holders.items() if len(cells) == len(sources))
        sources = [with_turns(source, key, shared) for source in sources]
        key = [*key, "turn"]
    first, *others = (f"{source} f{number}" for number, source in enumerate(sources))
    joined = first + "".join(f" FULL JOIN {other} USING ({names(key)})" for other in others)
    selected = ", ".join(
        f'coalesce({", ".join(cells)}) AS "{name}"' for name, cells in holders.items()
    )
    master = literal(task.out / MASTER)
    return {"records": db.value(f"COPY (SELECT {selected} FROM {joined}) TO {master}")}


if __name__ == "__main__":
    run_timed(merge)
