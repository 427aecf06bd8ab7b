"""Keeps each model's rates in the record, as importing genai-prices outlasts most ingests."""

import sqlite3
import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib import import_module, invalidate_caches
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from xxhash import xxh3_64

from agent_record.store.files import set_setting, setting

if TYPE_CHECKING:
    from agent_record.facts import Response
    from agent_record.link.prices import Rate

RULES_VERSION = 2  # raise it when a change in price_list.py gives some model other rates
_PRICE_LIST = "agent_record.sync.price_list"


def installed_version() -> str:
    """Changes when any rate may have. Asking for the package's metadata takes far longer."""
    digest, package = xxh3_64(), find_spec("genai_prices")
    if package and package.origin:
        for file in sorted(Path(package.origin).parent.glob("*.py")):
            digest.update(file.read_bytes())
    return f"{RULES_VERSION}-{digest.hexdigest()}"


def current_version(db: sqlite3.Connection) -> str:
    """The stored rates stay for as long as those that would replace them cannot be loaded."""
    return str(setting(db, "prices")) if problem(db) else installed_version()


def problem(db: sqlite3.Connection) -> str | None:
    """Why the record's costs cannot be brought up to date."""
    version = installed_version()
    try:
        if setting(db, "prices") not in (version, None):
            _price_list(version)
    except Exception as error:
        return f"costs are missing or old, as it failed ({error!r}). Install another version of it"
    return None


@lru_cache(maxsize=1)
def _price_list(version: str) -> Callable[[str, str | None], "list[Rate]"]:
    """Imported afresh for each version, since the package may be upgraded under a server."""
    if _price_list.cache_info().misses > 1:
        for name in list(sys.modules):
            if name.startswith(("genai_prices", _PRICE_LIST)):
                del sys.modules[name]
        invalidate_caches()
    listed_rates: Callable[[str, str | None], list[Rate]] = import_module(_PRICE_LIST).listed_rates
    listed_rates("gpt-5", None)  # a change in its interface shows here
    return listed_rates


class StoredRates:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._rates: dict[tuple[str | None, str | None], list[Rate]] = {}

    def __call__(self, response: "Response") -> "Sequence[Rate]":
        key = model, variant = response.model, response.variant
        if (rates := self._rates.get(key)) is None:
            rates = self._rates[key] = self._look_up(model, variant) if model else []
        return rates

    def _look_up(self, model: str, variant: str | None) -> "list[Rate]":
        from msgspec import json

        from agent_record.link.prices import Rate

        db, key = self._db, f"{model} {variant}" if variant else model
        if stored := db.execute("select rates from _prices where model = ?", [key]).fetchone():
            return json.decode(stored[0], type=list[Rate])
        try:
            rates = _price_list(installed_version())(model, variant)
        except Exception:
            set_setting(db, "prices", "incomplete")  # so that `problem` tries again, and tells
            return []
        db.execute("insert into _prices values (?, ?)", [key, json.encode(rates).decode()])
        return rates
