"""How people spell numbers, units and missing values. Patterns suit both `re` and Arrow."""

import re
from collections.abc import Sequence
from enum import Enum

SPACES = " \t\r\n\xa0\u2009\u202f\u3000"
PADDING = SPACES + "\0\ufeff\u200b"
MINUS = "-−–"
CURRENCY = "R\\$|US\\$|[$€£¥₩₹￦]"
GROUPERS = " \xa0\u2009\u202f'’"
EXPONENT = "(?:[eE][-+−]?[0-9]+)?"

ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")
MISSING_TEXT = frozenset(("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", *ERRORS))
# These can be real categories, so they are missing only among numbers.
MISSING_NUMBER = MISSING_TEXT | {
    spell(word)
    for word in ("na", "n.a.", "n/a", "nan", "none", "null", "missing", "#nv", "\\N")
    for spell in (str.lower, str.upper, str.title)
} | {"-", "--", "–", "—", "?", ".", "..", "..."}  # fmt: skip

UNIT = (
    "[%‰°℃℉]|[°º] ?[CF]|[kcmµμnd]?(?:m|g|s|l|L|mol|Hz|Pa|V|W|J)[²³]?(?:/[a-zA-Z]+[²³]?)?|"
    "min|sec|h|hrs?|days?|years?|yrs?|in|ft|lbs?|oz|mph|ppm|bpm|kcal|kWh|mmHg|hPa|dB|deg|"
    "USD|EUR|GBP|CHF|KRW|JPY|원|명|개"
)
# Putting accents in order takes the square of their number, so longer texts stay as written.
MAX_COMPOSED = 1_000
COMMENT = re.compile(r"\s*(#(?![A-Z/0]+[!?]|N/A|NV)|//|% |```)")


def digits(decimal: str) -> str:
    """The pattern of an unsigned number under a decimal mark, with any thousands marks."""
    other = "," if decimal == "." else "."
    grouped = f"[1-9][0-9]{{0,2}}(?:[{other}{GROUPERS}][0-9]{{3}})+"
    lakhs = f"[1-9][0-9]?(?:[{other}][0-9]{{2}})+[{other}][0-9]{{3}}|" if decimal == "." else ""
    fraction = f"(?:[{decimal}][0-9]*)?"
    # Nobody groups thousands before an exponent, so 1,234E+05 has a decimal comma.
    return f"(?:(?:{lakhs}{grouped}){fraction}|(?:[0-9]+{fraction}|[{decimal}][0-9]+){EXPONENT})"


def dressed(number: str, currency: str, unit: str) -> str:
    """The pattern of `number` with its sign, brackets, currency and unit."""
    gap = f"[{SPACES}]*"
    before, after = f"(?:(?:{currency}){gap})?", f"(?:{gap}(?:{currency}))?"
    amount = f"{number}{gap}{unit}" if unit else number
    return (
        f"(?:[{MINUS}+]?{before}{amount}{after}|(?:{currency}){gap}[{MINUS}]{amount}"
        f"|{before}{amount}[{MINUS}]{after}|{before}\\({before}{amount}{after}\\))"
    )


_DIGITS = f"(?:{digits('.')}|{digits(',')})"
# The gap is possessive, or `re` would try every way to share it with the gap before a currency.
_NUMBER = re.compile(dressed(f"{_DIGITS}[{SPACES}]*+(?:{UNIT})?", CURRENCY, ""))
_PLAIN = re.compile(r"-?\d++[.,]?\d*")


class Kind(Enum):
    BLANK = "blank"
    NUMBER = "number"
    TEXT = "text"


def kind(cell: str) -> Kind:
    """What a cell looks like, under either decimal mark."""
    cell = cell.strip(PADDING)
    if cell in MISSING_NUMBER:
        return Kind.BLANK
    return Kind.NUMBER if _PLAIN.fullmatch(cell) or _NUMBER.fullmatch(cell) else Kind.TEXT


def kinds_of(row: Sequence[str]) -> list[Kind]:
    """The kind of each cell. Plain numbers, which most are, take a third of the time."""
    number, is_plain = Kind.NUMBER, _PLAIN.fullmatch
    return [number if is_plain(cell) else kind(cell) for cell in row]


def has_number(row: Sequence[str]) -> bool:
    return any(kind(cell) is Kind.NUMBER for cell in row)


def filled(row: Sequence[str]) -> list[str]:
    return [text for cell in row if (text := cell.strip(PADDING))]


def quote(text: str) -> str:
    """Users' text, short enough for a message."""
    text = " ".join(text.split())
    return f"“{text if len(text) <= 40 else text[:39] + '…'}”"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
