"""Settlements: instructions, a custodian's statement of them, and their payment legs."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from random import Random

from .bank import Bank, Trade, amount, next_business_day
from .feed import Feed
from .formats import decimal_comma


@dataclass(frozen=True)
class Instruction:
    number: int
    trade: Trade
    legs: dict[str, Decimal]

    @property
    def id(self) -> str:
        return f"{self.number:09}"

    @property
    def day(self) -> date:
        return next_business_day(next_business_day(self.trade.day))

    @property
    def net_amount(self) -> Decimal:
        return sum(self.legs.values(), Decimal(0))


def feeds(bank: Bank) -> list[Feed]:
    rng = Random("settlements")
    numbers = sorted(rng.sample(range(400_000, 990_000), 124))
    instructions = [
        Instruction(number, trade, invent_legs(rng, trade))
        for number, trade in zip(numbers, bank.trades[:124], strict=True)
    ]
    known, late = instructions[:120], instructions[120:]
    held = rng.sample(known, 110)
    return [
        back_office(rng, known),
        custodian(rng, held + late, short_paid=held[:2]),
        payment_legs(rng, known[:112]),
    ]


def invent_legs(rng: Random, trade: Trade) -> dict[str, Decimal]:
    legs = {"PRINCIPAL": trade.gross_value, "INTEREST": amount(rng, 100, 30_000)}
    if rng.random() < 0.4:
        legs["FEE"] = amount(rng, 5, 90)
    return legs


def back_office(rng: Random, instructions: list[Instruction]) -> Feed:
    rows = [
        {
            "InstructionId": instruction.id,
            "SettlementDate": instruction.day,
            "Counterparty": instruction.trade.counterparty,
            "ISIN": instruction.trade.product.isin,
            "Direction": "RECEIVE" if instruction.trade.side == "BUY" else "DELIVER",
            "Currency": instruction.trade.product.currency,
            "NetAmount": instruction.net_amount,
            "Priority": rng.choices(("NORMAL", "HIGH"), (3, 1))[0],
        }
        for instruction in instructions
    ]
    return Feed("settlements/1-instructions.csv", rows)


def custodian(rng: Random, instructions: list[Instruction], short_paid: list[Instruction]) -> Feed:
    """Saved from a spreadsheet with German settings, which dropped the ids' leading zeros."""
    rows = [
        {
            "Reference": instruction.number,
            "Value Date": f"{instruction.day:%d.%m.%Y}",
            "Security": instruction.trade.product.isin,
            "Cash Amount": decimal_comma(
                instruction.net_amount - (25 if instruction in short_paid else 0)
            ),
            "Ccy": instruction.trade.product.currency,
            "Custody Charge": decimal_comma(amount(rng, 2, 60)),
        }
        for instruction in sorted(instructions, key=lambda each: each.trade.product.isin)
    ]
    return Feed("settlements/2-custodian.csv", rows, delimiter=";")


def payment_legs(rng: Random, instructions: list[Instruction]) -> Feed:
    legs = [(instruction, kind) for instruction in instructions for kind in instruction.legs]
    numbers = sorted(rng.sample(range(70_000, 80_000), len(legs)))
    rows = [
        {
            "PaymentId": f"PAY{number}",
            "InstructionId": instruction.id,
            "LegType": kind,
            "LegAmount": instruction.legs[kind],
            "Currency": instruction.trade.product.currency,
        }
        for number, (instruction, kind) in zip(numbers, legs, strict=True)
    ]
    return Feed(
        "settlements/3-payment-legs.csv",
        rows,
        title="Fernhollow Bank payment legs for March 2025",
        trailer=f"TRAILER,{len(rows)}",
    )
