"""A large JSON text that hazprobe wrote, read one value at a time."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"\s*")


class JsonStream:
    """It holds little more than the value that is being read. Broken JSON raises `ValueError`."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks = codecs.iterdecode(blocks, "utf-8")
        self._text, self._position = "", 0

    def names(self) -> Iterator[str]:
        """Yield the names of the object that comes next. The caller reads the value of each."""
        for _ in self._members("{", "}"):
            name = json.loads(self.value())
            self._expect(":")
            yield name

    def items(self) -> Iterator[str]:
        """Yield the text of each item of the list that comes next."""
        return (self.value() for _ in self._members("[", "]"))

    def value(self) -> str:
        """Return the text of the member or item that comes next."""
        self.peek()
        while True:
            try:
                _, end = _DECODER.raw_decode(self._text, self._position)
                # A number that is cut by the end of a block would pass for a shorter one.
                if self._text[end : end + 1] not in "0123456789.eE":
                    start, self._position = self._position, end
                    return self._text[start:end]
            except json.JSONDecodeError:
                pass
            self._read_more()

    def peek(self) -> str:
        while True:
            if spaces := _SPACE.match(self._text, self._position):
                self._position = spaces.end()
            if self._position < len(self._text):
                return self._text[self._position]
            self._read_more()

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        if self.peek() == closing:
            self._expect(closing)
            return
        yield
        while self._expect("," + closing) == ",":
            yield

    def _expect(self, marks: str) -> str:
        if (mark := self.peek()) not in marks:
            raise ValueError(f"the JSON has {mark!r} in place of one of {marks!r}")
        self._position += 1
        return mark

    def _read_more(self) -> None:
        """What is unread at least doubles, so that a long value is not parsed again for every block."""
        rest, more, size = self._text[self._position :], [], 0
        while size <= len(rest) and (block := next(self._blocks, "")):
            more.append(block)
            size += len(block)
        if not more:
            raise ValueError("the JSON is broken or cut short")
        self._text, self._position = "".join([rest, *more]), 0
