"""Numbers and names, as a reader would like to see them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import accumulate

from hazprobe.significance.verdict import rejects

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# What XML forbids, and the marks that would reverse the text that follows a name.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def number(value: float | None, digits: int = 3) -> str:
    """Write a number to `digits` significant digits. None is an empty cell.

    >>> number(0.0024337), number(0.5), number(12345.6), number(-2.9e-7, 2)
    ('0.00243', '0.500', '12,300', '−2.9 × 10⁻⁷')
    """
    if not value:
        return "" if value is None else "0"
    mantissa, _, power = f"{value:.{digits - 1}e}".partition("e")
    exponent = int(power)
    if -4 <= exponent < 9:
        written = f"{float(f'{mantissa}e{power}'):,.{max(digits - 1 - exponent, 0)}f}"
    else:
        written = f"{mantissa} × 10{str(exponent).translate(_SUPERSCRIPTS)}"
    return written.replace("-", "−")


def exact(value: float | None, digits: int = 9) -> str:
    """A number that somebody chose, such as a threshold or a tick, with no padding.

    >>> exact(0.05), exact(1500.0), exact(1e-6)
    ('0.05', '1,500', '10⁻⁶')
    """
    mantissa, times, power = number(value, digits).partition(" × ")
    mantissa = mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa
    return power if times and mantissa == "1" else mantissa + times + power


def percent(probability: float) -> str:
    """A chance, which rounding never turns into certainty or impossibility.

    >>> percent(0.123), percent(0.00456), percent(0.9962), percent(1.0), percent(1e-9)
    ('12%', '0.46%', '99.6%', 'over 99.9%', 'under 0.0001%')
    """
    if probability > 0.999:
        return "over 99.9%"
    if 0 < probability < 1e-6:
        return "under 0.0001%"
    return f"{number(100 * probability, 3 if probability > 0.99 else 2)}%"


def level(probability: float) -> str:
    """A chosen probability, such as a quantile's."""
    return f"{exact(100 * probability)}%"


def p_value(value: float | None, significance: float) -> str:
    """Write a P value with as many digits as it takes to stay on its own side of `significance`.

    >>> p_value(0.12016, 0.05), p_value(0.05004, 0.05), p_value(1.0, 0.05)
    ('0.12', '0.05004', '1')
    """
    if value is None:
        return ""
    side = rejects(value, significance)
    return exact(
        value, next(n for n in range(2, 18) if rejects(float(f"{value:.{n}g}"), significance) == side)
    )


def p_statement(value: float, significance: float) -> str:
    """Write a P value for a sentence, where a very small one needs no digits.

    >>> p_statement(0.05004, 0.05), p_statement(3e-9, 0.05)
    ('P = 0.05004', 'P < 0.0001')
    """
    smallest = min(1e-4, significance)
    return f"P < {exact(smallest)}" if value < smallest else f"P = {p_value(value, significance)}"


def listed(words: Sequence[str]) -> str:
    """
    >>> listed(["a", "b", "c"])
    'a, b and c'
    """
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def span_label(start: int, end: int) -> str:
    return f"{start}–{end}" if start >= 0 else f"{start} to {end}".replace("-", "−")


def expected_count(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else number(value, 3 if value >= 1 else 2)


def digits_for(mean: float, sd: float) -> int:
    """Enough digits to tell a narrow distribution's quantiles apart."""
    return min(max(3, 2 + math.floor(math.log10(mean / sd))), 9) if mean > 0 and sd > 0 else 3


def counted(count: float, one: str, many: str = "") -> str:
    return f"{exact(count, 12)} {one if count == 1 else many or one + 's'}"


def duration(seconds: float) -> str:
    """Name a rough length of time.

    >>> [duration(seconds) for seconds in (1, 100, 7200, 68_000, 1e7)]
    ['1 second', '100 seconds', '2 hours', '19 hours', '116 days']
    """
    units = [(86_400, "day"), (3600, "hour"), (60, "minute")]
    length, unit = next((each for each in units if seconds >= 2 * each[0]), (1, "second"))
    return counted(max(round(seconds / length), 1), unit)


def short(name: str | None, most: int = 100) -> str:
    """A user's name on one line, at most `most` letters wide. Its end stays, as names often differ there.

    >>> short("Mount Such-and-Such, north cone", 20)
    'Mount Such-an…h cone'
    """
    name = _UNPRINTABLE.sub(" ", name or "")
    widths = [2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in name]
    if sum(widths) <= most:
        return name
    head = sum(width <= 2 * most // 3 for width in accumulate(widths))
    tail = sum(width < most - 2 * most // 3 for width in accumulate(reversed(widths)))
    return f"{name[:head]}…{name[len(name) - tail :]}"


def quoted(text: str) -> str:
    """A user's text for a message, cut short if it is long."""
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def some_quoted(texts: Iterable[str | None], most: int = 40) -> str:
    """The first few of a user's headers or values, for a message."""
    distinct = list(dict.fromkeys(filter(None, texts)))
    return ", ".join([*map(quoted, distinct[:most]), *["..."] * (len(distinct) > most)]) or "only blanks"


def did_you_mean(names: Sequence[str]) -> str:
    """A question to add to a message about an unknown name. It is empty if there is nothing to offer."""
    return f" Did you mean {' or '.join(map(quoted, names))}?" if names else ""


def first_few(names: Sequence[str]) -> str:
    """The first few of a list, for a message."""
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
