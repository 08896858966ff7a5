"""Upload a folder of feeds, until its survey has findings."""

from bench.api.trial import Steps, Trial
from bench.process import python_module, run, scratch_folder

NAME = "Estate"
# A feed has about 10,000 rows, so the survey has about as many rows as the first trade feed.
ROWS_OF_A_FEED = 10_000
FEWEST_FEEDS = 20
REPORT = "query($name: String) { survey(name: $name) { findings { reportUrl(format: JSON) } } }"


def steps(trial: Trial) -> Steps:
    feeds, client = max(FEWEST_FEEDS, trial.rows // ROWS_OF_A_FEED), trial.client
    sizes = (f"--feeds={feeds}", f"--seed={trial.seed}")
    with scratch_folder() as scratch:
        folder, answer = scratch / "feeds", scratch / "survey.json"
        check = python_module("bench.estate", "check", answer, *sizes)
        run(python_module("bench.estate", "write", folder, *sizes))

        command = run([trial.binary, "survey", folder, "--json"])
        answer.write_text(command.output)
        run(check)
        yield f"`survey` of {feeds} feeds", command.seconds

        where = ["--survey", NAME, "--no-adopt", "--server", client.url]
        upload = run([trial.binary, "load", folder, *where])
        client.download(client.ask(REPORT, name=NAME)[0]["findings"]["reportUrl"], answer)
        run(check)
        yield "Upload them, until the findings", upload.seconds
