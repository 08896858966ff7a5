"""Upload two systems' files, until their rules are found and their rows are paired."""

from bench.api.trial import Steps, Trial
from bench.contest import Contest
from bench.jobs import RECONCILE
from bench.process import generated


def steps(trial: Trial) -> Steps:
    with generated("terminals", trial.rows, trial.seed) as terminals:
        command = Contest(RECONCILE, terminals, trial.binary).time_once()
        yield "`reconcile`, finding the rules", command.seconds
        yield "Upload both sides, until the result", trial.reconcile(terminals)[1]
