"""The technical words that a report may use. Each report explains those that it does use."""

import re
from collections.abc import Iterable, Iterator

from hazprobe.findings.scores import NATS
from hazprobe.reports.page import Block, Chart, Hidden, Page, Table

_MEANINGS = {
    "Beta|Gamma": "A smooth distribution, which describes how uncertain a chance or a rate is.",
    "Branch": "One path through a hazard model's logic tree, with a weight and a hazard curve of its own.",
    "Credible set": "The values among which a fit says that the truth lies, with a stated chance.",
    "Degree of freedom": "χ² per degree of freedom is near 1 if counts scatter only by chance.",
    "Dispersion": "A total's variance over its mean: about how many stations share one exceedance.",
    "Ensemble": "The hazard model under test, with the whole range of its experts' views.",
    "Exceedance": "A value at a station that goes beyond the threshold.",
    "Flatfile": "A table with a row for each record of an earthquake at a station.",
    "Log evidence": "The log of the chance that the model, with its priors, gives to these data.",
    "Log score": f"The log of the chance that a model gave to what happened. Higher is better. {NATS}",
    "Mean hazard": "The model's weighted mean, without its uncertainty.",
    "Posterior": "What is known of a quantity after the data.",
    "Prior": "What is assumed of a quantity before the data.",
    "Return period": "One over the yearly rate or chance. It is an average, and makes no event due.",
    "Site scatter": "How far stations differ, lastingly, from the ground that the model assumes for them.",
    "Station-year": "One year of record at one station.",
    "Stratum|Strata": "A part of a record that is counted apart, such as the years of one kind.",
    "VEI": "The Volcanic Explosivity Index, from 0 to 8. From 2 up, each step is ten times the tephra.",
    "Vs30": "The mean speed of shear waves in the top 30 m. Soft ground has a low one.",
}


def _texts(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, str):
            yield block
        elif isinstance(block, Chart):
            yield from (block.title, block.caption)
        elif isinstance(block, Table):
            yield from (block.title, block.note, *(heading for heading, _ in block.columns))
            yield from (cell for row in block.rows[:10] for cell in row)
        elif isinstance(block, Hidden):
            yield from _texts(block.blocks)


def terms_of(page: Page, summary: str) -> list[tuple[str, str]]:
    """Return each term that the page or the `summary` uses, with its meaning."""
    blocks = (block for section in page.sections for block in section.blocks)
    text = " ".join([summary, page.method, *(value for _, value in page.scope.facts), *_texts(blocks)])
    return [
        (term.replace("|", ", "), meaning)
        for term, meaning in _MEANINGS.items()
        if re.search(rf"\b({term})(e?s)?\b", text, re.IGNORECASE)
    ]
