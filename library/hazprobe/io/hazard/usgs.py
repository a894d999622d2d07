"""The mean curves of USGS's web services: JSON, with annual frequencies of exceedance."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from hazprobe.data.hazard.model import Measures, Site
from hazprobe.data.hazard.published import Layer, checked_numbers
from hazprobe.data.hazard.records import Statement
from hazprobe.errors import InputError
from hazprobe.inputs.hazard.ensemble import Ground
from hazprobe.inputs.hazard.units import unit_of_imt
from hazprobe.io.swelling import load_json
from hazprobe.uploads import Upload


def is_web_response(file: Upload) -> bool:
    return bool(re.match(rb'[^"]{0,64}\{\s*"', file.source.head(4096))) and b'"response"' in file.content


def usgs_layers(file: Upload, measures: Measures) -> Iterator[Layer]:
    content = file.content
    try:
        answer = load_json(content, file.name)
        is_scaled = _asks_for_maxdir(answer)
        for name, place, levels, rates in _curves(answer):
            imt = re.sub(r"^SA(\d+)P(\d+)$", r"SA(\1.\2)", name)
            if measures.is_chosen(imt):
                # The service scales spectra to the maximum direction, and leaves PGA as it is.
                scaled = Statement(f"{file.name}, maxdir", "RotD100") if is_scaled and imt != "PGA" else None
                yield replace(_layer(file.name, imt, place, levels, rates), component=scaled)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError.at(
            file.name,
            "is a web service's answer, but not whole hazard curves as USGS's give them. Download it again, "
            "or make a table with a column for each level",
        ) from None


def _asks_for_maxdir(answer: Any) -> bool:
    said = str(answer.get("request", {}).get("maxdir"))
    return said.lower() == "true" or "maxdir=true" in str(answer.get("url")).lower()


def _curves(answer: Any) -> Iterator[tuple[str, Any, Any, Any]]:
    """Yield each curve's measure, place, levels and rates: from the static, dynamic or present service."""
    if isinstance(answer["response"], list):
        for each in answer["response"]:
            about = each["metadata"]
            imt, vs30 = about["imt"]["value"], {"vs30": float(about["vs30"]["value"])}
            if "xvalues" in about:
                yield imt, about | vs30, about["xvalues"], _total(each)["yvalues"]
            else:
                yield from ((imt, node | vs30, about["xvals"], node["yvals"]) for node in each["data"])
    else:
        for each in answer["response"]["hazardCurves"]:
            total = _total(each)["values"]
            yield each["imt"]["value"], answer.get("request", {}), total["xs"], total["ys"]


def _total(curves: Any) -> Any:
    """The other curves are the shares of each kind of source."""
    (total,) = (part for part in curves["data"] if part["component"] == "Total")
    return total


def _layer(name: str, imt: str, place: Any, levels: Any, rates: Any) -> Layer:
    ground = Ground(lon=place.get("longitude"), lat=place.get("latitude"), vs30=place.get("vs30"))
    grid, values = checked_numbers(levels, [rates], 1)
    return Layer(
        name=name,
        statistic="mean",
        sites=[Site(None, ground.lon, ground.lat, ground.vs30)],
        is_map=False,
        grid=grid,
        values=values,
        locate=lambda _, point: f"{name}, {imt} at {grid[point]:g}",
        holds_rates=True,
        units=frozenset(filter(None, [unit_of_imt(imt)])),
    )
