"""The bound on what a parser builds from JSON or XML.

Three bytes of text, `{},`, become an object of seventy, so a limit on bytes bounds no memory. The marks that
open values and tags are therefore counted first, which is quick and builds nothing.
"""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from lxml import etree

from hazprobe.errors import InputError
from hazprobe.limits import limits

MOST_NAMES = 50_000
"""A JSON text may have so many different names. Each can become a column, or a fault to be reported."""
PIECE_LENGTH = 2**17

# What each takes in CPython and in libxml2, with room for the copies that are made of it.
_VALUE_BYTES, _STRING_BYTES, _LIST_BYTES, _OBJECT_BYTES, _MEMBER_BYTES, _NODE_BYTES = (
    24,
    48,
    112,
    240,
    64,
    128,
)
_MEMBERS_IN_AN_OBJECTS_BYTES = 5
_SHORT_VALUE_LENGTH, _SHARED_NUMBERS = 8, 2**16
_NAME = re.compile(r'"([^"]*+)"\s*+:')
_NODES_HELD = etree.XPath("count(//node()) + 2 * count(//@*)")


def allowance() -> int:
    """Return the bytes that a parser may fill. The rest of the limit is left for the text itself."""
    return 3 * limits().max_unpacked_bytes // 4


def too_much(location: str, what: str, advice: str) -> InputError:
    return InputError.at(
        location, f"has more {what} than the limit allows (HAZPROBE_MAX_UNPACKED_BYTES). {advice}"
    )


def too_many_tags(workbook: str) -> InputError:
    return too_much(
        workbook, "cells and other tags", "Remove empty rows and columns, or save the table as CSV"
    )


def load_json(
    content: bytes, location: str, encoding: str | None = None, *, number: type = int, **options: Any
) -> Any:
    """Parse as `json.loads` does, or refuse text that would swell past the allowance.

    With an `encoding`, bytes that do not fit it are replaced. `number` is what an integer becomes.
    """
    objects, lists, members = content.count(b"{"), content.count(b"["), content.count(b":")
    values = content.count(b",") + 1
    size = (
        _VALUE_BYTES * values
        + _STRING_BYTES * max(content.count(b'"') // 2 - members, 0)
        + _LIST_BYTES * lists
        + _OBJECT_BYTES * objects
        + _MEMBER_BYTES * max(members - _MEMBERS_IN_AN_OBJECTS_BYTES * objects, 0)
    )
    if size > allowance():
        raise too_much(
            location,
            f"JSON values (about {values:,}; objects: {objects:,}; lists: {lists:,})",
            "Leave out empty rows or features, and send a long table as a CSV file",
        )
    text = content.decode(
        encoding or json.detect_encoding(content), "replace" if encoding else "surrogatepass"
    )
    if members > MOST_NAMES:
        _check_names(text, location)
    if len(text) > _SHORT_VALUE_LENGTH * values:
        return json.loads(text, parse_int=number, **options)
    # Short numbers repeat, and each would take ten times its text unless equal ones shared an object.
    shared = lru_cache(_SHARED_NUMBERS)
    return json.loads(text, parse_float=shared(float), parse_int=shared(number), **options)


def _check_names(text: str, location: str) -> None:
    names: set[str] = set()
    for piece in pieces_of(text):
        names.update(_NAME.findall(piece.replace("\\\\", "\0").replace('\\"', "\1")))
        if len(names) > MOST_NAMES:
            raise InputError.at(location, f"has more different field names than the limit of {MOST_NAMES:,}")


def pieces_of(text: str) -> Iterator[str]:
    return (text[start : start + PIECE_LENGTH] for start in range(0, len(text), PIECE_LENGTH))


def xml_elements(xml: bytes) -> int:
    return xml.count(b"<") - xml.count(b"</")


def xml_nodes(xml: bytes) -> int:
    """Return at least the number of nodes: elements, texts, references, and two for an attribute."""
    return xml_elements(xml) + xml.count(b">") - xml.count(b"><") + 2 * (xml.count(b"&") + xml.count(b"="))


def most_nodes() -> int:
    return allowance() // _NODE_BYTES


def streamed_elements(
    pieces: Iterable[bytes], tags: tuple[str, ...], refusal: InputError
) -> Iterator[etree._Element]:
    """Yield each element with one of `tags` as it ends, and then empty it. Broken XML raises as in lxml.

    One vast element, or many of other tags, would still pile up. `refusal` is raised if they do.
    """
    parser = etree.XMLPullParser(tag=tags, encoding="utf-8", resolve_entities=False)
    most, held = most_nodes() // 4, 0
    last: etree._Element | None = None

    def ended() -> Iterator[etree._Element]:
        nonlocal last
        for _, element in parser.read_events():
            yield element
            element.clear()
            if (
                last is not None
                and element.getprevious() is last
                and (parent := last.getparent()) is not None
            ):
                parent.remove(last)
            last = element

    for piece in pieces:
        if held > most // 2 and last is not None:
            # Counting anew is slow, so it is done only when the bound is near. It misses a DTD's entities.
            tree = last.getroottree()
            held = held if tree.docinfo.doctype else int(_NODES_HELD(tree))
            if held > most // 4:
                raise refusal
        if (held := held + xml_nodes(piece)) > most:
            raise refusal
        try:
            parser.feed(piece)
        except etree.XMLSyntaxError:
            yield from ended()
            raise
        yield from ended()
    parser.close()
