"""Reference data: counterparties, the countries they are in, and their credit limits."""

from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from .bank import RATINGS, Bank
from .feed import Feed
from .formats import system_name

# `NA` is among the codes in use because many tools read it as a missing value.
COUNTRIES_IN_USE = {
    "AU": ("Australia", "AUD"),
    "BR": ("Brazil", "BRL"),
    "CA": ("Canada", "CAD"),
    "CH": ("Switzerland", "CHF"),
    "DE": ("Germany", "EUR"),
    "FR": ("France", "EUR"),
    "GB": ("United Kingdom", "GBP"),
    "IE": ("Ireland", "EUR"),
    "JP": ("Japan", "JPY"),
    "LU": ("Luxembourg", "EUR"),
    "NA": ("Namibia", "NAD"),
    "NL": ("Netherlands", "EUR"),
    "SE": ("Sweden", "SEK"),
    "SG": ("Singapore", "SGD"),
    "US": ("United States", "USD"),
    "ZA": ("South Africa", "ZAR"),
}
OTHER_COUNTRIES = {
    "AE": ("United Arab Emirates", "AED"),
    "AR": ("Argentina", "ARS"),
    "AT": ("Austria", "EUR"),
    "BE": ("Belgium", "EUR"),
    "CI": ("Côte d'Ivoire", "XOF"),
    "CL": ("Chile", "CLP"),
    "CO": ("Colombia", "COP"),
    "CZ": ("Czechia", "CZK"),
    "DK": ("Denmark", "DKK"),
    "EG": ("Egypt", "EGP"),
    "ES": ("Spain", "EUR"),
    "FI": ("Finland", "EUR"),
    "GR": ("Greece", "EUR"),
    "IN": ("India", "INR"),
    "IT": ("Italy", "EUR"),
    "KE": ("Kenya", "KES"),
    "KR": ("Korea, Republic of", "KRW"),
    "MX": ("Mexico", "MXN"),
    "MY": ("Malaysia", "MYR"),
    "NO": ("Norway", "NOK"),
    "NZ": ("New Zealand", "NZD"),
    "PL": ("Poland", "PLN"),
    "PT": ("Portugal", "EUR"),
    "TH": ("Thailand", "THB"),
}


@dataclass(frozen=True)
class Counterparty:
    id: str
    name: str
    country: str
    rating: str


def feeds(bank: Bank) -> list[Feed]:
    rng = Random("reference-data")
    numbers = sorted(rng.sample(range(10_000, 99_999), len(bank.counterparties)))
    parties = [
        Counterparty(f"CP{number}", name, rng.choice(list(COUNTRIES_IN_USE)), rng.choice(RATINGS))
        for number, name in zip(numbers, bank.counterparties, strict=True)
    ]
    onboarded, prospects = parties[:117], parties[117:]
    reviewed = rng.sample(onboarded, 100)
    rerated = [party for party in reviewed if party.rating == "BBB+"][:2]
    return [
        counterparties(rng, onboarded),
        countries(),
        credit_limits(rng, reviewed + prospects, rerated),
    ]


def counterparties(rng: Random, parties: list[Counterparty]) -> Feed:
    rows = [
        {
            "CounterpartyId": party.id,
            "LegalName": party.name,
            "CountryCode": party.country,
            "Rating": party.rating,
            "Onboarded": date(2012, 1, 1) + timedelta(rng.randrange(4700)),
        }
        for party in parties
    ]
    return Feed("reference-data/1-counterparties.csv", rows)


def countries() -> Feed:
    rows = [
        {"CountryCode": code, "CountryName": name, "LocalCurrency": currency}
        for code, (name, currency) in sorted((COUNTRIES_IN_USE | OTHER_COUNTRIES).items())
    ]
    return Feed("reference-data/2-countries.csv", rows)


def credit_limits(rng: Random, parties: list[Counterparty], rerated: list[Counterparty]) -> Feed:
    rows = [
        {
            "obligor_id": party.id,
            "obligor_name": system_name(party.name),
            "grade": "BBB-" if party in rerated else party.rating,
            "limit_usd": rng.randint(4, 400) * 250_000,
            "next_review": f"{date(2025, 4, 1) + timedelta(rng.randrange(365)):%m/%d/%Y}",
        }
        for party in sorted(parties, key=lambda party: party.name)
    ]
    return Feed("reference-data/3-credit-limits.csv", rows)
