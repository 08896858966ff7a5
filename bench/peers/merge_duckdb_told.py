"""DuckDB merges the three feeds, given their keys and mappings."""

from bench.peers import Task, run_timed
from bench.peers.database import Database, literal
from bench.scenario import MASTER, Answer


def merge(task: Task) -> Answer:
    front, risk, ledger = map(literal, task.files)
    records = Database().value(f"""
        COPY (
            SELECT coalesce(TradeId, Ref, column1) AS TradeId,
                   coalesce(TradeDate, "AsOf", column0) AS TradeDate,
                   Book, Trader,
                   coalesce(Counterparty, Cpty) AS Counterparty,
                   coalesce(ISIN, column5) AS ISIN,
                   Side,
                   coalesce(Quantity, Qty) AS Quantity,
                   coalesce(Price, Px) AS Price,
                   coalesce(Currency, Ccy, column6) AS Currency,
                   coalesce(GrossValue, column2) AS GrossValue,
                   Venue, Status, Comment, RowNumber, Delta, PV, RiskClass,
                   column3 AS Account
            FROM {front} front
            FULL JOIN {risk} risk ON TradeId = Ref
            FULL JOIN {ledger} ledger ON coalesce(TradeId, Ref) = column1
        ) TO {literal(task.out / MASTER)}""")
    return {"records": records}


if __name__ == "__main__":
    run_timed(merge)
