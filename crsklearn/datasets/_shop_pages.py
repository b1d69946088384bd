"""Invented products, each as a shop's page and as the record to extract from it."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state, check_scalar

from crsklearn.datasets._shop_layouts import LAYOUTS, Product

_STYLES = ["Alpine", "Café", "Compact", "Everyday", "Folding", "Harbour", "Meadow", "Studio"]
_MATERIALS = ["Bamboo", "Canvas", "Ceramic", "Copper", "Cork", "Linen", "Oak", "Steel"]
_THINGS = ["Basket", "Bowl", "Clock", "Cup & Saucer", "Desk Lamp", "Planter", "Stool", "Tray"]
_BRANDS = ["Brindlewick", "Fennelgate", "Kettle & Quoin", "Mossvane", "Orrowfield", "Tarnlow"]
_FEATURES = [
    "Comes in a gift box",
    "Fits shelves < 30 cm deep",
    "For indoors and outdoors",
    "Made from recycled material",
    "Needs no assembly",
    "Non-slip base",
    "Two-year warranty",
    "Wipes clean",
]
_COLOURS = ["Amber", "Charcoal", "Forest green", "Ivory", "Navy", "Rust", "Sky blue"]
_NOTES = ["Back in spring", "Limited run", "Matte finish", "Online only"]


def make_shop_pages(
    n_pages: int = 60,
    *,
    n_layouts: int = 3,
    random_state: int | np.random.RandomState | None = 0,
) -> tuple[list[str], list[dict[str, Any]]]:
    """Generate product pages in several layouts, and the record that each one shows.

    The pages hold what makes extraction hard: navigation, the names and prices of other
    products, fields that only some products have, values inside a longer text such as
    ``Price: $12.99``, and a value in an attribute. Every product and shop is invented.

    Parameters
    ----------
    n_pages : int, default=60
        The number of pages.
    n_layouts : int, default=3
        The number of layouts, from 1 to 4. The pages take them in turn.
    random_state : int, RandomState or None, default=0
        Decides the products.

    Returns
    -------
    pages : list of str
        The HTML of each page.
    records : list of dict
        Each has a ``name``, a ``price``, an ``image``, a list of ``features`` and a list of
        ``variants``, and some have a ``brand``. A variant has a ``colour`` and a ``stock``, and
        some have a ``note``.

    Examples
    --------
    >>> from crsklearn.datasets import make_shop_pages
    >>> pages, records = make_shop_pages(10)
    >>> list(records[0])
    ['name', 'brand', 'price', 'image', 'features', 'variants']
    >>> f"Price: ${records[0]['price']:.2f}" in pages[0]
    True
    """
    check_scalar(n_pages, "n_pages", Integral, min_val=1)
    check_scalar(n_layouts, "n_layouts", Integral, min_val=1, max_val=len(LAYOUTS))
    rng = check_random_state(random_state)
    pages, records = [], []
    for i in range(n_pages):
        record, *related = (_product(rng) for _ in range(rng.randint(2, 6)))
        pages.append(LAYOUTS[i % n_layouts](record, related))
        records.append(record)
    return pages, records


def _product(rng: np.random.RandomState) -> Product:
    name = " ".join(_pick(words, rng) for words in (_STYLES, _MATERIALS, _THINGS))
    return {
        "name": name,
        **({"brand": _pick(_BRANDS, rng)} if rng.rand() < 0.7 else {}),
        "price": (100 * int(rng.randint(3, 200)) + int(rng.choice([0, 50, 95, 99]))) / 100,
        "image": f"/images/{rng.randint(10_000, 100_000)}.jpg",
        "features": _sample(_FEATURES, rng.randint(5), rng),
        "variants": [_variant(colour, rng) for colour in _sample(_COLOURS, rng.randint(1, 4), rng)],
    }


def _variant(colour: str, rng: np.random.RandomState) -> dict[str, Any]:
    note = {"note": _pick(_NOTES, rng)} if rng.rand() < 0.4 else {}
    return {"colour": colour, "stock": int(rng.randint(1, 80)), **note}


def _pick(words: list[str], rng: np.random.RandomState) -> str:
    return words[rng.randint(len(words))]


def _sample(words: list[str], size: int, rng: np.random.RandomState) -> list[str]:
    return [words[i] for i in rng.permutation(len(words))[:size]]
