"""Flags of `hazprobe run` that set inputs. Each replaces that input in the JSON file."""

import argparse
import json
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from hazprobe.errors import InputError
from hazprobe_jobs.processes.definition import AnyProcess

_PERIOD = re.compile(r"(-?\d+)[-–](-?\d+)(?::(.+))?")


def period(text: str) -> dict[str, Any]:
    """
    >>> period("1600-1799:0..0.9")
    {'start': 1600, 'end': 1799, 'recording': {'uniform': [0.0, 0.9]}}
    """
    if not (match := _PERIOD.fullmatch(text.strip())):
        raise argparse.ArgumentTypeError(f"{text!r} is not like 1600-1799, 1800-2010:0.9 or 1600-1799:0..0.9")
    fields: dict[str, Any] = {"start": int(match[1]), "end": int(match[2])}
    if match[3]:
        bounds = [float(bound) for bound in match[3].split("..")]
        fields["recording"] = bounds[0] if len(bounds) == 1 else {"uniform": bounds}
    return fields


def assignment(text: str) -> tuple[str, Any]:
    path, is_assignment, value = text.partition("=")
    if not is_assignment:
        raise argparse.ArgumentTypeError(f"{text!r} is not like priors.rate_cv=1.5")
    try:
        return path, json.loads(value)
    except ValueError:
        return path, value


class Flag(NamedTuple):
    name: str
    path: str
    convert: Callable[[str], Any]
    metavar: str
    help: str
    repeatable: bool = False


FLAGS = [
    Flag("period", "periods", period, "START-END[:P]", "P is its recording: 0.9, or uniform on 0..0.9", True),
    Flag("later", "later", period, "START-END:P", "the years to test on, and their recording"),
    Flag("min-vei", "catalogue.min_vei", int, "N", "the smallest eruption of a catalogue that counts"),
    Flag("volcano-type", "catalogue.volcano_types", str, "TYPE", "such as stratovolcano", True),
    Flag("country", "report_on.countries", str, "NAME", "report on this country; the fit uses all", True),
    Flag("horizon", "horizon_years", float, "YEARS", "the length of the forecast"),
    Flag("volcano-count", "volcanoes", int, "N", "simulate this many volcanoes"),
    Flag("replications", "replications", int, "N", "how many data sets to simulate"),
    Flag("seed", "seed", int, "N", "makes the run repeatable"),
    Flag("threshold", "threshold", float, "LEVEL", "the shaking that counts, in the ensemble's unit"),
    Flag("imt", "imt", str, "NAME", "the intensity measure, such as PGA"),
    Flag("independence-km", "independence_km", float, "KM", "sites this far apart are pooled"),
    Flag("alternative", "alternative", str, "SIDE", "two-sided, greater or less"),
    Flag("significance", "significance", float, "P", "the chance of a false alarm"),
]


def add_input_flags(parser: argparse.ArgumentParser, process: AnyProcess) -> None:
    group = parser.add_argument_group("inputs", "Each replaces that input in INPUTS.json.")
    for flag in FLAGS:
        if flag.path.split(".")[0] in process.request_model.model_fields:
            group.add_argument(
                f"--{flag.name}",
                dest=f"input:{flag.path}",
                action="append" if flag.repeatable else "store",
                type=flag.convert,
                metavar=flag.metavar,
                help=flag.help + "; repeatable" * flag.repeatable,
            )
    group.add_argument(
        "--set",
        action="append",
        default=[],
        type=assignment,
        metavar="PATH=VALUE",
        help="any other input, as JSON or text: priors.rate_cv=1.5; repeatable",
    )


def with_flags(inputs: Mapping[str, Any], options: argparse.Namespace) -> dict[str, Any]:
    given = [(flag.path, getattr(options, f"input:{flag.path}", None)) for flag in FLAGS]
    changed = dict(inputs)
    for path, value in [*((path, value) for path, value in given if value is not None), *options.set]:
        *parents, name = path.split(".")
        place = changed
        for parent in parents:
            if not isinstance(inner := place.get(parent) or {}, dict):
                raise InputError.at(path, f"cannot be set, because {parent} is not an object")
            place[parent] = dict(inner)
            place = place[parent]
        place[name] = value
    return changed
