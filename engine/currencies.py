"""Whether two ways of writing a currency can mean the same one."""

import re

from .text import fold

CODES = frozenset(
    """aed ars aud bdt bgn bhd brl cad chf clp cny cop crc czk dkk dop egp eur fjd gbp gel ghs hkd
    huf idr ils inr isk jmd jod jpy kes khr krw kwd kzt lkr mad mur mvr mxn myr ngn nok npr nzd omr
    pen php pkr pln qar ron rsd rub sar sek sgd thb tnd try twd tzs uah ugx usd uyu vnd xaf xcd xof
    xpf zar""".split()  # noqa: SIM905
)
_SIGNS = {
    "€": "eur",
    "euro": "eur",
    "euros": "eur",
    "£": "gbp egp",
    "$": "usd cad aud nzd sgd hkd mxn ars clp cop dop fjd jmd twd uyu xcd",
    "us$": "usd",
    "c$": "cad",
    "a$": "aud",
    "r$": "brl",
    "¥": "jpy cny",
    "円": "jpy",
    "元": "cny twd",
    "₹": "inr",
    "rs": "inr lkr npr pkr mur",
    "₩": "krw",
    "฿": "thb",
    "₫": "vnd",
    "₱": "php",
    "₺": "try",
    "₪": "ils",
    "₽": "rub",
    "kr": "sek nok dkk isk",
    "fr": "chf xaf xof xpf",
    "zł": "pln",
    "kč": "czk",
    "ft": "huf",
    "lei": "ron",
    "rp": "idr",
    "rm": "myr",
    "r": "zar",
    "د.إ": "aed",
    "ر.س": "sar",
    "руб": "rub",
    "грн": "uah",
    "₴": "uah",
    "лв": "bgn",
    "tl": "try",
    "원": "krw",
}
_NAMED = re.compile(
    r"\b(?:in |\()([A-Z]{3})\b|^([A-Z]{3})$|[Cc]urrency:? ([A-Z]{3})\b|\(([€£$¥])\)"
    r"|[ (]([A-Z]{3})\)"
)


def codes_of(sign: str) -> frozenset[str]:
    """Return the currencies that a sign or a code can mean, or none if it is not known."""
    sign = fold(sign).removesuffix(".")
    return frozenset([sign] if sign in CODES else _SIGNS.get(sign, "").split())


def differ(one: str, other: str) -> bool:
    """Tell whether two signs are sure to mean different currencies. "$" and "CAD" are not."""
    codes, others = codes_of(one), codes_of(other)
    return bool(codes and others and codes.isdisjoint(others))


def named_in(title: str) -> list[str]:
    """List the currencies that a title or a heading states, as in "All prices in USD"."""
    return [sign for found in _NAMED.findall(title) if codes_of(sign := "".join(found))]
