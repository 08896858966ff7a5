"""P&L: each book's daily result, as the desks and the finance department report it."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from random import Random

from .bank import BOOKS, Bank, Book, amount, next_business_day
from .feed import Feed
from .formats import accounting


@dataclass(frozen=True)
class Result:
    day: date
    book: Book
    realised: Decimal
    unrealised: Decimal

    @property
    def total(self) -> Decimal:
        return self.realised + self.unrealised


def feeds(bank: Bank) -> list[Feed]:
    rng = Random("pnl")
    days = [*bank.days, next_business_day(bank.days[-1])]
    results = [
        Result(day, book, amount(rng, -30_000, 45_000), amount(rng, -90_000, 90_000))
        for day in days
        for book in BOOKS
    ]
    # Finance's period starts and ends a day after the desks'.
    reported, posted = results[: -len(BOOKS)], results[len(BOOKS) :]
    adjusted = rng.sample([result for result in posted if result in reported], 3)
    return [desks(reported), finance(rng, posted, adjusted)]


def desks(results: list[Result]) -> Feed:
    rows = [
        {
            "BusinessDate": result.day,
            "Book": result.book.code,
            "Realised": result.realised,
            "Unrealised": result.unrealised,
            "TotalPnL": result.total,
        }
        for result in results
    ]
    return Feed("pnl/1-desks.csv", rows)


def finance(rng: Random, results: list[Result], adjusted: list[Result]) -> Feed:
    rows = [
        {
            "Portfolio": result.book.code,
            "Posting Date": f"{result.day:%b} {result.day.day}, {result.day.year}",
            "Legal Entity": result.book.legal_entity,
            "Result": accounting(result.total - (1500 if result in adjusted else 0)),
            "Reserve": accounting(amount(rng, 0, 5000)),
        }
        for result in sorted(results, key=lambda result: result.book.code)
    ]
    return Feed("pnl/2-finance.csv", rows)
