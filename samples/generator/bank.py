"""The facts that every feed describes: books, counterparties, products and trades."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from random import Random

CENT = Decimal("0.01")
CURRENCIES = ("EUR", "GBP", "USD", "CHF")
RATINGS = ("AA", "A+", "A", "A-", "BBB+", "BBB", "BBB-")


@dataclass(frozen=True)
class Book:
    code: str
    desk: str
    legal_entity: str


# Desks and legal entities cut across each other, so only the book determines either.
BOOKS = (
    Book("LDNRATES", "Rates", "Fernhollow Bank plc"),
    Book("LDNCREDIT", "Credit", "Fernhollow Bank plc"),
    Book("LDNLIQ", "Treasury", "Fernhollow Bank plc"),
    Book("NYCRATES", "Rates", "Fernhollow Securities Inc"),
    Book("NYCCREDIT", "Credit", "Fernhollow Securities Inc"),
    Book("NYCEM", "Emerging Markets", "Fernhollow Securities Inc"),
    Book("SGPEM", "Emerging Markets", "Fernhollow Asia Pte"),
    Book("SGPLIQ", "Treasury", "Fernhollow Asia Pte"),
)

ISSUER_SECTORS = {
    "Cloudmill Power": "Utilities",
    "Otterlight Water": "Utilities",
    "Emberkettle Gas": "Utilities",
    "Snailway Rail": "Transport",
    "Paperwing Airlines": "Transport",
    "Puddlegate Ports": "Transport",
    "Tinwhisker Steel": "Industrials",
    "Cogblossom Motors": "Industrials",
    "Plumcrumb Foods": "Consumer",
    "Buttonmoth Stores": "Consumer",
}

FIRM_NAMES = tuple(
    f"{first}{second} {form}"
    for first in ("Amber", "Cobalt", "Moss", "Thistle", "Pebble", "Lantern")
    for second in ("quill", "wharf", "loom", "kite", "spire")
    for form in ("Capital Ltd.", "Bank, N.A.", "Pension Fund", "Asset Management")
)


@dataclass(frozen=True)
class Product:
    isin: str
    issuer: str
    currency: str
    coupon: Decimal
    maturity: date
    rating: str
    price: Decimal

    @property
    def name(self) -> str:
        return f"{self.issuer} {self.coupon}% {self.maturity.year}"


@dataclass(frozen=True)
class Trade:
    id: str
    day: date
    book: Book
    trader: str
    counterparty: str
    product: Product
    side: str
    quantity: int
    price: Decimal
    status: str

    @property
    def gross_value(self) -> Decimal:
        """Bonds are priced per 100 of face value."""
        return (self.quantity * self.price / 100).quantize(CENT)


@dataclass(frozen=True)
class Bank:
    counterparties: list[str]
    products: list[Product]
    days: list[date]
    trades: list[Trade]


def invent_bank() -> Bank:
    rng = Random("bank")
    counterparties = rng.sample(FIRM_NAMES, len(FIRM_NAMES))
    bank = Bank(counterparties, invent_products(rng, 80), business_days(2025, 3), trades=[])
    bank.trades.extend(invent_trades(rng, bank, bank.days, count=200, first_number=410_000))
    return bank


def invent_products(rng: Random, count: int) -> list[Product]:
    return [
        Product(
            isin=isin(number),
            issuer=rng.choice(list(ISSUER_SECTORS)),
            currency=rng.choice(CURRENCIES),
            coupon=rng.randint(8, 56) * Decimal("0.125"),
            maturity=date(rng.randint(2027, 2045), rng.randint(1, 12), rng.randint(1, 28)),
            rating=rng.choice(RATINGS),
            price=amount(rng, 88, 112, places=3),
        )
        for number in rng.sample(range(10**9), count)
    ]


def invent_trades(
    rng: Random, bank: Bank, days: list[date], count: int, first_number: int
) -> list[Trade]:
    """Trades in booking order, with the gaps that cancellations leave in their numbers."""
    numbers = sorted(rng.sample(range(first_number, first_number + 4 * count), count))
    trade_days = sorted(rng.choices(days, k=count))
    trades = []
    for number, day in zip(numbers, trade_days, strict=True):
        book = rng.choice(BOOKS)
        product = rng.choice(bank.products[:40])
        trades.append(
            Trade(
                id=f"TRD{number}",
                day=day,
                book=book,
                trader=f"T{101 + 2 * BOOKS.index(book) + rng.randrange(2)}",
                counterparty=rng.choice(bank.counterparties[:24]),
                product=product,
                side=rng.choice(("BUY", "SELL")),
                quantity=rng.randint(10, 900) * 5000,
                price=product.price + amount(rng, -1, 1, places=3),
                status=rng.choices(("BOOKED", "CONFIRMED", "AMENDED"), (20, 72, 8))[0],
            )
        )
    return trades


def amount(rng: Random, low: int, high: int, places: int = 2) -> Decimal:
    """An exact decimal between two whole numbers."""
    return Decimal(rng.randint(low * 10**places, high * 10**places)).scaleb(-places)


def business_days(year: int, month: int) -> list[date]:
    days = (date(year, month, 1) + timedelta(offset) for offset in range(31))
    return [day for day in days if day.month == month and day.weekday() < 5]


def next_business_day(day: date) -> date:
    return day + timedelta({4: 3, 5: 2}.get(day.weekday(), 1))


def isin(number: int) -> str:
    """An ISIN with a right check digit, under `ZZ`, which no country has."""
    body = f"ZZ{number:09}"
    digits = "".join(str(int(character, 36)) for character in body)
    total = sum(
        sum(divmod(int(digit) * (2 - position % 2), 10))
        for position, digit in enumerate(reversed(digits))
    )
    return f"{body}{-total % 10}"
