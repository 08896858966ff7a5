"""Trades: three systems' views of one month, and the front office's next export."""

from dataclasses import replace
from decimal import Decimal
from random import Random

from .bank import Bank, Trade, amount, business_days, invent_trades
from .feed import Feed
from .formats import system_name, without_trailing_zeros


def feeds(bank: Bank) -> list[Feed]:
    rng = Random("trades")
    # Booked after the front office's export was taken.
    late = invent_trades(rng, bank, bank.days[-1:], count=8, first_number=410_800)
    in_risk = rng.sample(bank.trades, 188)
    in_ledger = rng.sample(bank.trades, 180)
    first = [
        front_office("trades", bank.trades),
        risk(rng, in_risk + late[:6], stale=in_risk[:2]),
        ledger(rng, in_ledger + late[3:], with_fee=in_ledger[:3]),
    ]
    later = a_month_later(rng, bank)
    return [
        *first,
        working_copy(bank.trades, later, missing=late[0]),
        front_office("trades-next-month", later + late + april(rng, bank)),
    ]


def front_office(folder: str, trades: list[Trade]) -> Feed:
    rows = [
        {
            "TradeId": trade.id,
            "TradeDate": trade.day,
            "Book": trade.book.code,
            "Trader": trade.trader,
            "Counterparty": trade.counterparty,
            "ISIN": trade.product.isin,
            "Side": trade.side,
            "Quantity": trade.quantity,
            "Price": trade.price,
            "Currency": trade.product.currency,
            "GrossValue": trade.gross_value,
            "Status": trade.status,
        }
        for trade in trades
    ]
    return Feed(f"{folder}/1-front-office.csv", rows)


def risk(rng: Random, trades: list[Trade], stale: list[Trade]) -> Feed:
    """The `stale` trades have the quantity from before an amendment."""
    rows = [
        {
            "Ref": trade.id,
            "Dealt": f"{trade.day:%d/%m/%Y}",
            "Desk": trade.book.desk,
            "Cpty": system_name(trade.counterparty),
            "Qty": trade.quantity + (25_000 if trade in stale else 0),
            "Px": without_trailing_zeros(trade.price),
            "Ccy": trade.product.currency,
            "RiskKey": f"{trade.book.code}_{trade.product.currency}-{trade.side}",
            "DV01": amount(rng, 20, 4000) * (1 if trade.side == "BUY" else -1),
            "PV": amount(rng, -40_000, 40_000),
        }
        for trade in sorted(trades, key=lambda trade: (trade.book.code, trade.id))
    ]
    return Feed("trades/2-risk.csv", rows)


def ledger(rng: Random, trades: list[Trade], with_fee: list[Trade]) -> Feed:
    """The `with_fee` trades were posted with a fee that the front office leaves out."""
    accounts = [f"{number:09}" for number in rng.sample(range(10**5, 10**7), 30)]
    rows = [
        {
            "date": f"{trade.day:%Y%m%d}",
            "trade": trade.id,
            "posted": trade.gross_value + (Decimal("12.50") if trade in with_fee else 0),
            "account": rng.choice(accounts),
            "entity": trade.book.legal_entity,
            "isin": trade.product.isin,
            "currency": trade.product.currency,
        }
        for trade in sorted(trades, key=lambda trade: (trade.day, trade.product.isin))
    ]
    return Feed("trades/3-ledger.csv", rows, delimiter="|", header=False)


def a_month_later(rng: Random, bank: Bank) -> list[Trade]:
    """Ten trades are gone, nine have been confirmed and three repriced."""
    gone = rng.sample(bank.trades, 10)
    kept = [trade for trade in bank.trades if trade not in gone]
    touched = rng.sample([trade for trade in kept if trade.status == "BOOKED"], 12)
    changed = {trade: replace(trade, status="CONFIRMED") for trade in touched[:9]} | {
        trade: replace(trade, status="AMENDED", price=trade.price + Decimal("0.125"))
        for trade in touched[9:]
    }
    return [changed.get(trade, trade) for trade in kept]


def working_copy(trades: list[Trade], later: list[Trade], missing: Trade) -> Feed:
    """March, corrected in a spreadsheet. The next export leaves some edit in each state."""
    now = {trade.id: trade for trade in later}
    gone = next(trade for trade in trades if trade.id not in now)
    moved = [trade for trade in trades if now.get(trade.id, trade) != trade]
    confirmed = next(trade for trade in moved if now[trade.id].price == trade.price)
    repriced = next(trade for trade in moved if now[trade.id].price != trade.price)
    untouched = [trade for trade in trades if now.get(trade.id) == trade]
    cancelled, misspelt = untouched[0], missing.trader
    corrected = {
        gone: replace(gone, status="CANCELLED"),
        confirmed: replace(confirmed, status="CONFIRMED"),
        repriced: replace(repriced, price=repriced.price + Decimal("0.25")),
    } | {
        trade: replace(trade, trader=f"{misspelt}-DESK")
        for trade in untouched[1:]
        if trade.trader == misspelt
    }
    edited = [corrected.get(trade, trade) for trade in trades if trade != cancelled] + [missing]
    edited.sort(key=lambda trade: trade.book.code)
    rows = [
        {
            **row,
            "TradeDate": f"{trade.day.month}/{trade.day.day}/{trade.day.year}",
            "Price": without_trailing_zeros(Decimal(str(row["Price"]))),
            "GrossValue": without_trailing_zeros(Decimal(str(row["GrossValue"]))),
        }
        for trade, row in zip(edited, front_office("", edited).rows, strict=True)
    ]
    return Feed("trades-corrected/1-front-office.csv", rows)


def april(rng: Random, bank: Bank) -> list[Trade]:
    return invent_trades(rng, bank, business_days(2025, 4), count=22, first_number=410_900)
