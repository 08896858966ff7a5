"""The steps of a review, as its page takes them."""

from bench.client import FINISHED, Client, succeeded
from bench.process import BenchError
from bench.scenario import Answer

ANALYSED = """analysed(timeout: 600) { id datasetId status error { message }
  proposal { rowCount primaryKey } effect { rowsMatched } }"""
UPLOAD = f"""mutation($entity: ID!, $file: Upload!) {{
  uploadDataset(entity: $entity, file: $file) {{ {ANALYSED} }} }}"""
OPEN = f"mutation($id: ID!) {{ editDataset(id: $id) {{ {ANALYSED} }} }}"
CHANGE = f"""mutation($id: ID!, $changes: DraftChanges!) {{
  changeDraft(id: $id, changes: $changes) {{ {ANALYSED} }} }}"""
ACCEPT = f"mutation($id: ID!) {{ acceptDraft(id: $id) {{ {FINISHED} }} }}"
DISCARD = "mutation($id: ID!) { discardDraft(id: $id) }"


def ready(reply: tuple[Answer, float]) -> tuple[Answer, float]:
    """The analysed draft, and the seconds that it took."""
    draft, seconds = reply[0]["analysed"], reply[1]
    if draft["status"] != "READY":
        raise BenchError(f"a draft was not analysed: {draft}")
    return draft, seconds


def accept(client: Client, draft: Answer) -> float:
    return succeeded(client.ask(ACCEPT, id=draft["id"]))
