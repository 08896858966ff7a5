"""Time a reconciliation with its rules given, and with its rules found."""

from collections.abc import Iterator

from bench import report
from bench.contest import Contest
from bench.jobs import RECONCILIATIONS
from bench.options import Options
from bench.process import generated


def measure(options: Options) -> Iterator[str]:
    results = []
    for rows in options.rows:
        with generated("terminals", rows, options.seed) as folder:
            results += [
                report.Result(job, rows, Contest(job, folder, options.binary).time(options.runs))
                for job in RECONCILIATIONS
            ]
    return report.table(results)
