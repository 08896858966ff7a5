"""Card payments, as two systems that share no key record them on the night the clocks go back."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from random import Random

from .bank import Bank, amount
from .feed import Feed

START = datetime(2025, 10, 25, 18, tzinfo=UTC)
SUMMER_TIME_ENDS = datetime(2025, 10, 26, 1, tzinfo=UTC)
SITES = ("LOND", "LEED", "BATH", "YORK")
COUNTER_WRAPS_AT = 100


@dataclass(frozen=True)
class Payment:
    at: datetime
    serial: int
    site: str
    counter: int
    currency: str
    amount: Decimal


def feeds(_: Bank) -> list[Feed]:
    rng = Random("terminals")
    payments = invent_payments(rng, count=600)
    unsettled, unlogged, rekeyed = (set(part) for part in split(rng, payments, (14, 6, 5)))
    settled = [
        replace(payment, amount=payment.amount + 1) if payment in rekeyed else payment
        for payment in payments
        if payment not in unsettled
    ]
    logged = [payment for payment in payments if payment not in unlogged]
    return [gateway(logged), acquirer(rng, settled)]


def split(rng: Random, payments: list[Payment], sizes: tuple[int, ...]) -> list[list[Payment]]:
    drawn = rng.sample(payments, sum(sizes))
    return [[drawn.pop() for _ in range(size)] for size in sizes]


def invent_payments(rng: Random, count: int) -> list[Payment]:
    sites = {serial: rng.choice(SITES) for serial in rng.sample(range(2**27, 2**31), 5)}
    counters = {serial: rng.randrange(COUNTER_WRAPS_AT) for serial in sites}
    payments = []
    for second in sorted(rng.sample(range(20 * 3600), count)):
        serial = rng.choice(list(sites))
        counters[serial] = (counters[serial] + 1) % COUNTER_WRAPS_AT
        payments.append(
            Payment(
                at=START + timedelta(seconds=second),
                serial=serial,
                site=sites[serial],
                counter=counters[serial],
                currency=rng.choices(("GBP", "EUR"), (5, 1))[0],
                amount=amount(rng, 2, 240),
            )
        )
    return payments


def gateway(payments: list[Payment]) -> Feed:
    rows = [
        {
            "event_ts": int(payment.at.timestamp()),
            "terminal_serial": payment.serial,
            "site_id": int.from_bytes(payment.site.encode()),
            "counter": payment.counter,
            "currency": payment.currency,
            "amount": payment.amount,
        }
        for payment in payments
    ]
    return Feed("terminals/1-gateway.csv", rows)


def acquirer(rng: Random, payments: list[Payment]) -> Feed:
    """Its clock is up to three seconds behind the gateway's."""
    rows = [
        {
            "Site": payment.site,
            "Terminal": f"{payment.serial:08X}",
            "Receipt": f"{payment.counter:04}",
            "Taken": f"{london(payment.at + timedelta(seconds=rng.randint(0, 3))):%d/%m/%Y %T}",
            "Value": payment.amount,
            "Ccy": payment.currency,
        }
        for payment in sorted(payments, key=lambda payment: (payment.site, payment.serial))
    ]
    return Feed("terminals/2-acquirer.csv", rows)


def london(at: datetime) -> datetime:
    return at + timedelta(hours=1 if at < SUMMER_TIME_ENDS else 0)
