"""The Smithsonian's two lists, which every study of `frequency-magnitude` takes on its command line."""

import argparse
from pathlib import Path

from hazprobe.analyses.eruptions.size_fit import arrays_of
from hazprobe.eruptions.sizes.counts import SizeCounts
from hazprobe.processes.arguments import read_uploads
from hazprobe.processes.eruptions import FREQUENCY_MAGNITUDE as PROCESS


def given_lists(description: str) -> dict[str, Path]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("eruptions", type=Path)
    parser.add_argument("volcanoes", type=Path)
    return vars(parser.parse_args())


def counts_of(lists: dict[str, Path]) -> SizeCounts:
    return arrays_of(PROCESS.prepare({}, read_uploads(lists))).counts


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
