"""What a sentence of a finding is about, which tells a report where to put it."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

Topic = Literal["main", "tabulated", "counts", "looks", "power", "method", "fit", "data"]
"""A `main` point stands at the top of a report. A `tabulated` one only repeats figures that the report shows
anyway. Each of the others opens the section of that topic."""


class Detail(NamedTuple):
    """A sentence that is no main point. A caveat that bears on a decision is never one of these."""

    topic: Topic
    text: str


Sentence = str | Detail


def details(topic: Topic, sentences: Iterable[str]) -> Iterator[Detail]:
    return (Detail(topic, sentence) for sentence in sentences)
