"""Print a digest of each file in a folder. A table's is of its cells and their order alone."""

import hashlib
import json
import sys
from pathlib import Path

from bench.peers.database import Database, literal


def digest(file: Path) -> str:
    if file.suffix != ".parquet":
        return hashlib.sha256(file.read_bytes()).hexdigest()
    db, table = Database(), f"read_parquet({literal(file)}, file_row_number = true)"
    cells = db.row(f"SELECT count(*), sum(hash(t)) FROM {table} t")
    return f"{cells} {db.columns(table)}"


if __name__ == "__main__":
    # The hidden file is Converge's record of the bytes that it wrote.
    files = Path(sys.argv[1]).glob("[!.]*")
    print(json.dumps({file.name: digest(file) for file in files}))
