"""The ways in which a person types a value, in a form or after a flag."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple

from hazprobe.wording import quoted

_MONTHS = "January February March April May June July August September October November December"
MONTHS = _MONTHS.split()
_PLAIN = r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?"
_THOUSANDS = r"[-+]?[1-9]\d{0,2}((,\d{3})+|( \d{3})+)(\.\d*)?"
_YEAR = r"[-−]?\d+"
_SPAN = re.compile(rf"({_YEAR})\s*(?:[-–—:]|to|\.\.)\s*({_YEAR})(?:(?:\s*:|\s)\s*(.+))?", re.IGNORECASE)


def _lines(text: str) -> list[str]:
    return text.splitlines()


def _at(separator: str) -> Callable[[str], list[str]]:
    return re.compile(rf"[\r\n]|{separator}").split


class Notation(NamedTuple):
    read: Callable[[str], Any]
    """It raises a `ValueError` whose message is for the user."""
    write: Callable[[Any], str] = str
    """It gives a text that `read` takes."""
    split: Callable[[str], list[str]] = _lines
    """It finds the values in a field that takes several."""
    between: str = "\n"
    """It goes between the values of such a field."""
    is_years: bool = False


def read_number(text: str) -> float:
    """
    >>> [read_number(text) for text in ("0,05", "−2.5", "10 000", "1e-3")]
    [0.05, -2.5, 10000.0, 0.001]
    """
    plain = " ".join(text.replace("−", "-").lower().split())
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", plain):
        meanings = f"{plain.replace(',', '')} or {plain.replace(',', '.')}"
        raise ValueError(f"{quoted(text)} could be {meanings}. Type one of those")
    if re.fullmatch(_THOUSANDS, plain):
        plain = re.sub("[, ]", "", plain)
    if not re.fullmatch(_PLAIN, plain := plain.replace(",", ".")):
        raise ValueError(f"{quoted(text)} is not a number")
    return float(plain)


def write_number(value: float | str) -> str:
    return str(value).removesuffix(".0")


def _read_whole(text: str) -> int:
    plain = " ".join(text.replace("−", "-").split())
    if re.fullmatch(_THOUSANDS, plain):
        plain = re.sub("[, ]", "", plain)
    if not re.fullmatch(r"[-+]?\d{1,30}", plain):
        raise ValueError(f"{quoted(text)} is not a whole number")
    return int(plain)


def _read_vei(text: str) -> int:
    """
    >>> [_read_vei(text) for text in ("4", "VEI 4", "vei4+", "≥ 4", "4 or more")]
    [4, 4, 4, 4, 4]
    """
    match = re.fullmatch(r"(?:vei)? ?(?:≥|>=)? ?(\d) ?(?:\+|or more)?", " ".join(text.lower().split()))
    return _read_whole(match[1] if match else text)


def _read_month(text: str) -> int:
    """
    >>> [_read_month(text) for text in ("10", "October", "oct")]
    [10, 10, 10]
    """
    for number, name in enumerate(MONTHS, start=1):
        if text.capitalize() in (name, name[:3]):
            return number
    if not re.search(r"\d", text):
        raise ValueError(f"{quoted(text)} is not a month, such as October or 10")
    return _read_whole(text)


def read_share(text: str) -> float:
    """
    >>> read_share("0.7 %"), read_share("0,9")
    (0.007, 0.9)
    """
    if not text.endswith("%"):
        return read_number(text)
    return float(Decimal(repr(read_number(text[:-1].strip()))) / 100)


def split_numbers(text: str) -> list[str]:
    """A comma between two digits may be a decimal mark, and a space may set thousands apart.

    >>> split_numbers("25, 50 and 100"), split_numbers("0,05 0,1"), split_numbers("0.1,0.2; VI,VII")
    (['25', '50', '100'], ['0,05', '0,1'], ['0.1', '0.2', 'VI', 'VII'])
    """
    found = []
    for piece in _at(r";|,(?!\d)|(?<!\d),|\band\b")(re.sub(r"\s%", "%", text)):
        words = piece.split()
        if re.fullmatch(_THOUSANDS, " ".join(words)):
            if not re.search(r"\d[,\s]+0", piece):  # No number of a list starts with 0.
                raise _one_or_several(piece.strip(), re.sub(r"[,\s]", "", piece))
            found.append(piece)
            continue
        if _may_hide_thousands(" ".join(words)):
            advice = "Put a comma and a space between the numbers, and nothing between thousands"
            raise ValueError(f"{quoted(piece.strip())} could be several lists. {advice}")
        for word in words:
            items = word.split(",")
            has_padded = any(re.match(r"0\d", item) for item in items)
            if not has_padded and ("." in word or (len(items) > 2 and "0" not in items)):
                found += items
            elif len(items) == 2 and not (items[0].lstrip("-−") == "0" or has_padded):
                raise _one_or_several(word, word.replace(",", "."))
            else:
                found.append(word)
    return found


def _may_hide_thousands(text: str) -> bool:
    """They show in a list as in "475 10 000", in "1.250,5", or where it dips, as in "475,975,2,475"."""
    runs = re.findall(r"(?<![\d.])(?=(\d{1,30})[, ]([1-9]\d{0,2})[, ](\d{3})\b)", text)
    dips = any(int(middle) < min(int(before), int(after)) for before, middle, after in runs)
    return dips or bool(re.search(r"(^| )(0\d|[1-9]\d{0,2}(\.\d{3})+,\d+( |$))", text))


def _one_or_several(text: str, one: str) -> ValueError:
    several = ", ".join(re.split(r"[,\s]+", text))
    return ValueError(f'{quoted(text)} could be one number or several. Type "{one}" or {quoted(several)}')


def _read_yes_or_no(text: str) -> bool:
    if text.lower() not in ("yes", "no", "true", "false"):
        raise ValueError(f"{quoted(text)} is not yes or no")
    return text.lower() in ("yes", "true")


def _read_prior(text: str) -> Any:
    """
    >>> [_read_prior(text) for text in ("90%", "0 to 90%", "log-uniform 1e-6 to 100", "beta(2, 5)")]
    [0.9, {'uniform': [0.0, 0.9]}, {'log_uniform': [1e-06, 100.0]}, {'beta': [2.0, 5.0]}]
    """
    name, _, rest = re.sub(
        r"^(log.?uniform|uniform|beta)?( on)?", r"\1|", " ".join(text.lower().split())
    ).partition("|")
    between = r"\.\.|\bto\b|[–—;]|(?<=[\d% ])-|, |(?<=[\d%]) (?=\d)" + "|," * (name == "beta")
    ends = [end.strip() for end in re.split(between, rest.strip(" ()"))]
    may_be_interval = "(" in rest and "," in rest
    if len(ends) == 1 and not (name or may_be_interval) and re.search(r"\d", rest):
        return read_share(ends[0])
    if len(ends) != 2:
        raise ValueError(f"{quoted(text)} is not like 0.9, 0 to 0.9, log-uniform 0.1 to 10 or beta 2, 5")
    if ends[1].endswith("%") and not ends[0].endswith("%") and read_number(ends[0]):
        raise ValueError(f"{quoted(text)} has a percent sign at one end only. Give it at both")
    return {"log_uniform" if name.startswith("log") else name or "uniform": list(map(read_share, ends))}


def _write_prior(prior: Any) -> str:
    if not isinstance(prior, dict):
        return write_number(prior)
    [(name, ends)] = prior.items()
    pattern = {"uniform": "{} to {}", "log_uniform": "log-uniform {} to {}", "beta": "beta {}, {}"}[name]
    return pattern.format(*map(write_number, ends))


def _years(example: str, *, recording: bool | None) -> Notation:
    """`recording` says whether one must follow the years or may not. With None, it may."""

    def read(text: str) -> dict[str, Any]:
        match = _SPAN.fullmatch(" ".join(text.split()))
        if not match or recording not in (None, bool(match[3])):
            raise ValueError(f"{quoted(text)} is not like {example}")
        years = {"start": _read_whole(match[1]), "end": _read_whole(match[2])}
        return years | ({"recording": _read_prior(match[3])} if match[3] else {})

    # The comma of a recording such as 0,5-1 starts no period.
    split = _at(rf";|(?:(?<![ :]0),|\band\b) ?(?={_YEAR} ?[-–—] ?{_YEAR})")
    return Notation(read, _write_years, split, is_years=True)


def _write_years(years: dict[str, Any]) -> str:
    start, end = (years[name] for name in (("first", "last") if "first" in years else ("start", "end")))
    span = f"{start}{' to ' if start < 0 else '-'}{end}"
    return f"{span}: {_write_prior(years['recording'])}" if "recording" in years else span


def pairs(value: Notation, example: str) -> Notation:
    """Return the notation of a mapping's entry, which is a name, an equals sign and a value."""

    def read(text: str) -> tuple[str, Any]:
        name, _, given = map(str.strip, text.partition("="))
        if not (name and given):
            raise ValueError(f"{quoted(text)} is not like {example}")
        return name, value.read(given)

    return Notation(read, lambda pair: f"{pair[0]} = {value.write(pair[1])}")


NUMBER = Notation(read_number, write_number, split_numbers, ", ")
SHARE = NUMBER._replace(read=read_share)
WHOLE = NUMBER._replace(read=_read_whole)
VEI = WHOLE._replace(read=_read_vei)
MONTH = WHOLE._replace(read=_read_month)
YES_OR_NO = Notation(_read_yes_or_no, lambda value: "yes" if value else "no")
TEXT = Notation(str)
WORDS = Notation(str, split=_at(r";|,(?![^()]*\))"), between=", ")
NAMES = Notation(str, split=_at(";"), between="; ")
"""A name may hold a comma, so only the data can tell what a comma means."""
PRIOR = Notation(_read_prior, _write_prior)
SPAN = _years("2003-2016", recording=False)
PERIOD = _years("1600-1799, or 1800-2010: 90% with its recording", recording=None)
RECORDED_PERIOD = _years("2011-2020: 100%, which is the years and their recording", recording=True)
