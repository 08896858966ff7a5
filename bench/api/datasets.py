"""Take a dataset through its life: upload, edits, the next version, and a comparison of the two."""

from bench.api import drafts
from bench.api.trial import ENTITY, Steps, Trial
from bench.client import FINISHED, succeeded
from bench.contest import Contest
from bench.jobs import COMPARE
from bench.process import expect, run
from bench.scenario import FRONT_OFFICE, NEXT_FRONT_OFFICE, RISK, WORKING_COPY

CREATE = 'mutation { createEntity(name: "Uploaded") { id } }'
UPLOAD = f"""mutation($id: ID!, $file: Upload!) {{
  %s(dataset: $id, file: $file) {{ {FINISHED} }} }}"""
APPLIED = "query($id: ID!) { dataset(id: $id) { editCounts { applied } } }"
VERSIONS = """query($id: ID!) { dataset(id: $id) { compareVersions(from: 1, to: 2) {
  delta { common: commonRows differing: changedRows onlyLeft: removedRows onlyRight: addedRows }
  rows(table: CHANGED_CELLS) { totalCount nodes { values } } } } }"""
COMPARISON = """query($left: ID!, $right: ID!) { comparison(left: $left, right: $right) {
  common: commonRows(first: 0) { totalCount }
  differing: commonRows(differing: true) { totalCount nodes { cells { left right } } }
  onlyLeft: onlyLeftRows(first: 0) { totalCount }
  onlyRight: onlyRightRows(first: 0) { totalCount } } }"""
FIRST_ROW = "query($id: ID!) { dataset(id: $id) { workingRows(first: 1) { nodes { id values } } } }"
EDIT = f"""mutation($id: ID!, $cell: SetCell!) {{
  editRows(dataset: $id, changes: [{{setCell: $cell}}]) {{ {FINISHED} }} }}"""
STATUS = """query($id: ID!, $key: String!) { entity(id: $id) {
  recordsByKey(keys: [[$key]]) { value(attribute: "Status") } } }"""


def upload_and_renew(trial: Trial) -> Steps:
    client, folder, truth = trial.client, trial.folder, trial.truth
    entity, _ = client.ask(CREATE)
    first, seconds = drafts.ready(
        client.upload(drafts.UPLOAD, folder / FRONT_OFFICE, entity=entity["id"])
    )
    expect("the proposal", first["proposal"], {"rowCount": trial.rows, "primaryKey": ["TradeId"]})
    yield "Upload the first feed, until its proposal", seconds
    yield "Accept it, until published", drafts.accept(client, first)

    second, seconds = drafts.ready(client.upload(drafts.UPLOAD, folder / RISK, entity=entity["id"]))
    expect("the effect", second["effect"], {"rowsMatched": truth["counts"]["frontOfficeAndRisk"]})
    yield "Upload the second feed, until its proposal", seconds
    client.ask(drafts.DISCARD, id=second["id"])

    dataset = first["datasetId"]
    for what, mutation, file, applied in (
        ("a working copy", "uploadWorkingCopy", WORKING_COPY, truth["edits learn"]["edits"]),
        ("the next version", "uploadVersion", NEXT_FRONT_OFFICE, truth["edits apply"]["applied"]),
    ):
        job = client.upload(UPLOAD % mutation, folder / file, id=dataset)
        yield f"Upload {what}, until published", succeeded(job)
        edits = client.ask(APPLIED, id=dataset)[0]["editCounts"]
        expect(f"the count of applied edits after {what}", edits["applied"], applied)

    found, seconds = client.ask(VERSIONS, id=dataset)
    comparison, rows = found["compareVersions"], truth["compare"]["rows"]
    expect("the comparison", comparison["delta"], rows)
    expect("the count of changed cells", comparison["rows"]["totalCount"], rows["differing"])
    yield "Read how the two versions differ, with a page of cells", seconds


def compare(trial: Trial) -> Steps:
    client, sides = trial.client, {}
    for side, file in (("left", FRONT_OFFICE), ("right", NEXT_FRONT_OFFICE)):
        run([trial.binary, "load", trial.folder / file, "--entity", side, "--server", client.url])
        sides[side] = client.ask(ENTITY, name=side)[0]["datasets"]["nodes"][0]["id"]
    command = Contest(COMPARE, trial.folder, trial.binary).time_once()
    yield "`compare` of two exports", command.seconds
    lists, seconds = client.ask(COMPARISON, **sides)
    counts = {name: rows["totalCount"] for name, rows in lists.items()}
    expect("the comparison", counts, trial.truth["compare"]["rows"])
    yield "Compare them as datasets, with a page of differing rows", seconds


def edit(trial: Trial) -> Steps:
    trial.load()
    client, entity = trial.client, trial.entity()
    dataset = entity["datasets"]["nodes"][0]["id"]
    (row,) = client.ask(FIRST_ROW, id=dataset)[0]["workingRows"]["nodes"]
    cell = {"row": row["id"], "column": "Status", "value": "CANCELLED"}
    job = client.ask(EDIT, id=dataset, cell=cell)
    yield "Edit one cell of three feeds, until published", succeeded(job)
    edited, _ = client.ask(STATUS, id=entity["id"], key=row["values"][0])
    expect("the edited record", edited["recordsByKey"], [{"value": cell["value"]}])
