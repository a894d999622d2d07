"""Where each sentence of a result, and each of its warnings, stands in its report."""

from collections import defaultdict

from hazprobe.notices import Notice, WarningCode
from hazprobe.reports.page import Page
from hazprobe.results.result import Result
from hazprobe.results.topics import Topic


def sentences_by_topic(result: Result, page: Page) -> dict[Topic | None, list[str]]:
    """The page words the headline itself. A sentence whose topic has no section is a main point."""
    known = {"tabulated", *(section.topic for section in page.sections if not section.is_empty)}
    warnings = " ".join(warning.message for warning in result.warnings)
    # Formats 1 and 2 have no topics, and their headline may end in mid-sentence.
    said: list[tuple[Topic, str]] = list(zip(result.topics, result.sentences, strict=False))[1:]
    if not result.topics:
        said = [("main", " ".join(each for each in result.sentences if each not in warnings))]
    placed: dict[Topic | None, list[str]] = defaultdict(list)
    for topic, sentence in said:
        if sentence not in warnings:
            placed[topic if topic in known else "main"].append(sentence)
    return placed


def gravest_first(warnings: list[Notice]) -> list[Notice]:
    """A list of unused columns must not bury a warning about the finding."""
    return sorted(warnings, key=lambda warning: warning.code == WarningCode.IGNORED_INPUT)
