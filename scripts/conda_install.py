"""Install a conda-forge package into a folder, on a machine that has no conda tool."""

import argparse
import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from rattler import Gateway, VirtualPackage, install, solve


async def create(package: str, prefix: Path) -> None:
    # The index and the archives are large, and are not needed again.
    with TemporaryDirectory(dir=prefix.parent) as downloads:
        records = await solve(
            ["conda-forge"],
            [package],
            gateway=Gateway(cache_dir=Path(downloads, "index")),
            virtual_packages=VirtualPackage.detect(),
        )
        await install(records, prefix, cache_dir=Path(downloads, "packages"), show_progress=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", help="such as mongodb=8.0")
    parser.add_argument("prefix", type=Path)
    options = parser.parse_args()
    asyncio.run(create(options.package, options.prefix))


if __name__ == "__main__":
    main()
