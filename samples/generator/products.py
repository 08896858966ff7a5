"""Products: the bank's list of bonds, a vendor's prices, and a later export of the list."""

from dataclasses import replace
from datetime import date
from random import Random

from .bank import ISSUER_SECTORS, RATINGS, Bank, Product, invent_products
from .feed import Feed
from .formats import without_trailing_zeros


def feeds(bank: Bank) -> list[Feed]:
    rng = Random("products")
    issued = invent_products(rng, 5)
    priced = rng.sample(bank.products, 74)
    kept = bank.products[:-3]
    downgraded = rng.sample([product for product in kept if product.rating != RATINGS[-1]], 2)
    later = [downgrade(product) if product in downgraded else product for product in kept]
    return [
        catalogue("1-catalogue.csv", bank.products),
        vendor_prices(priced + issued[:2], misdated=priced[0]),
        catalogue("3-catalogue-april.csv", later + issued),
    ]


def downgrade(product: Product) -> Product:
    return replace(product, rating=RATINGS[RATINGS.index(product.rating) + 1])


def catalogue(file: str, products: list[Product]) -> Feed:
    rows = [
        {
            "ISIN": product.isin,
            "Name": product.name,
            "Issuer": product.issuer,
            "Currency": product.currency,
            "Coupon": product.coupon,
            "Maturity": product.maturity,
            "Rating": product.rating,
        }
        for product in sorted(products, key=lambda product: product.isin)
    ]
    return Feed(f"products/{file}", rows)


def vendor_prices(products: list[Product], misdated: Product) -> Feed:
    def maturity(product: Product) -> date:
        day = product.maturity
        return day.replace(year=day.year + 1) if product == misdated else day

    rows = [
        {
            "SECURITY_ID": product.isin,
            "DESCRIPTION": product.name.upper(),
            "CCY": product.currency,
            "CPN": without_trailing_zeros(product.coupon),
            "REDEMPTION": f"{maturity(product):%d-%b-%Y}".upper(),
            "SECTOR": ISSUER_SECTORS[product.issuer],
            "CLOSE": product.price,
        }
        for product in sorted(products, key=lambda product: product.name)
    ]
    return Feed("products/2-vendor-prices.csv", rows)
