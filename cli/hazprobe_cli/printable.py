"""Users' text, made safe for a terminal."""

import re

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey.

    >>> print(printable("Peak" + chr(27) + "[2J"))
    Peak\\x1b[2J
    """
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)
