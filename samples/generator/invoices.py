"""Supplier invoices, as the bank booked them and as the suppliers filed them for tax."""

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from random import Random

from .bank import CENT, Bank, amount
from .feed import Feed
from .formats import system_name

TAX_RATE = Decimal("0.2")


@dataclass(frozen=True)
class Invoice:
    supplier: str
    tax_id: str
    number: str
    day: date
    net: Decimal

    @property
    def tax(self) -> Decimal:
        return (self.net * TAX_RATE).quantize(CENT)


def feeds(bank: Bank) -> list[Feed]:
    rng = Random("invoices")
    invoices = invent_invoices(rng, bank, count=240)
    drawn = rng.sample(invoices, 26)
    unfiled, unbooked, misstated, mistyped = drawn[:12], drawn[12:17], drawn[17:23], drawn[23:]
    changed = {it: replace(it, net=it.net + 90) for it in misstated} | {
        it: replace(it, number=f"{it.number[:-1]}O") for it in mistyped
    }
    booked = [changed.get(it, it) for it in invoices if it not in unbooked]
    return [ledger(booked), register([it for it in invoices if it not in unfiled])]


def invent_invoices(rng: Random, bank: Bank, count: int) -> list[Invoice]:
    """Each supplier numbers its own invoices, so a number alone names none."""
    tax_ids = {name: f"GB{rng.randrange(10**8, 10**9)}" for name in bank.counterparties[30:50]}
    last = {name: rng.randrange(1000, 1060) for name in tax_ids}
    invoices = []
    for day in sorted(rng.choices(bank.days, k=count)):
        name = rng.choice(list(tax_ids))
        last[name] += rng.randint(1, 9)
        invoices.append(Invoice(name, tax_ids[name], str(last[name]), day, amount(rng, 80, 24_000)))
    return invoices


def ledger(invoices: list[Invoice]) -> Feed:
    rows = [
        {
            "Voucher": f"AP{70_001 + position}",
            "Supplier": invoice.supplier,
            "SupplierTaxId": invoice.tax_id,
            "InvoiceNo": invoice.number,
            "InvoiceDate": invoice.day,
            "NetAmount": invoice.net,
            "TaxAmount": invoice.tax,
        }
        for position, invoice in enumerate(invoices)
    ]
    return Feed("invoices/1-ledger.csv", rows)


def register(invoices: list[Invoice]) -> Feed:
    rows = [
        {
            "Filer": invoice.tax_id,
            "Trade name": system_name(invoice.supplier),
            "Document": f"INV/25/{invoice.number}",
            "Issued": f"{invoice.day:%d-%b-%Y}",
            "Taxable value": invoice.net,
            "Tax": invoice.tax,
        }
        for invoice in sorted(invoices, key=lambda invoice: (invoice.tax_id, invoice.number))
    ]
    return Feed("invoices/2-tax-register.csv", rows)
