"""NRML, the XML of OpenQuake's older versions: the curves of a branch or a statistic, or one map."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from lxml import etree

from hazprobe.arrays import Floats
from hazprobe.data.hazard.model import Measures, Site
from hazprobe.data.hazard.published import Layer, Statistic, checked_numbers
from hazprobe.data.hazard.records import DAMPING_PERCENT
from hazprobe.errors import InputError
from hazprobe.io.swelling import most_nodes, too_much, xml_nodes
from hazprobe.limits import check_limit
from hazprobe.uploads import Upload


def nrml_kind(file: Upload) -> Literal["statistic", "curves", "map"] | None:
    """Return what the file holds. Curves or a map that name no statistic are a branch's."""
    if not (found := re.search(rb"<hazard(Curves|Map)\b([^>]*)", file.source.head(4096))):
        return None
    return "statistic" if b"statistics=" in found[2] else "curves" if found[1] == b"Curves" else "map"


def nrml_layers(file: Upload, measures: Measures) -> Iterator[Layer]:
    return (layer for layer, _ in _chosen(file, measures))


def nrml_branches(file: Upload, measures: Measures) -> Iterator[Upload]:
    """Yield a branch's curves as the engine's CSV, so that one reader pairs all branches with weights."""
    for layer, about in _chosen(file, measures):
        title = f"# investigation_time={layer.investigation_time!r}, imt={_measure(about)}"
        for tree, name in (("source_model", "sourceModelTreePath"), ("gsim", "gsimTreePath")):
            title += f", {tree}_tree_path=({about.get(name, 'b')})"
        lines = [title, ",".join(["lon", "lat", *(f"poe-{level!r}" for level in layer.grid.tolist())])]
        for site, curve in zip(layer.sites, layer.values.tolist(), strict=True):
            lines.append(",".join(map(repr, [site.lon, site.lat, *curve])))
        yield Upload(file.name, "\n".join([*lines, ""]).encode())


def _measure(about: Mapping[str, str]) -> str:
    return f"SA({about['saPeriod']})" if about["IMT"] == "SA" else about["IMT"]


def _chosen(file: Upload, measures: Measures) -> Iterator[tuple[Layer, Mapping[str, str]]]:
    content = file.content
    check_limit("max_curve_values", content.count(b"<"), "XML tags", file.name)
    if xml_nodes(content) > most_nodes():
        raise too_much(file.name, "XML tags and attributes", "Export the curves as CSV, or for fewer sites")
    try:
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
        for element in root.iter("{*}hazardCurves", "{*}hazardMap"):
            about = dict(element.attrib)
            if about.get("statistics", "mean") in ("mean", "std", "quantile") and measures.is_chosen(
                _measure(about)
            ):
                if about["IMT"] == "SA" and float(about.get("saDamping", DAMPING_PERCENT)) != DAMPING_PERCENT:
                    raise InputError.at(
                        file.name,
                        f"has a damping (saDamping) of {float(about['saDamping']):g}%, but records are "
                        f"tested at {DAMPING_PERCENT}%. Send the curves at {DAMPING_PERCENT}%",
                    )
                yield _layer(file.name, element), about
    except InputError:
        raise
    except (etree.XMLSyntaxError, KeyError, ValueError):
        raise InputError.at(
            file.name, "is OpenQuake's XML, but damaged or cut short. Export or download it again"
        ) from None


def _layer(name: str, element: etree._Element) -> Layer:
    about = element.attrib
    statistic: Statistic = "std" if about.get("statistics") == "std" else "mean"
    if about.get("statistics") == "quantile":
        statistic = _within(about["quantileValue"], 0, 1)
    places: Sequence[Any]
    grid: Any
    values: Sequence[Any]
    if is_map := "poE" in about:
        nodes = [node.attrib for node in element.iter("{*}node")]
        places = [[node["lon"], node["lat"]] for node in nodes]
        grid, values = [_within(about["poE"], 0, 1)], [[node["iml"]] for node in nodes]
    else:
        places, values = _lists(name, element, "pos"), _lists(name, element, "poEs")
        (grid,) = _lists(name, element, "IMLs")
    sites = [Site(None, _within(lon, -181, 361), _within(lat, -91, 91)) for lon, lat in places]
    points, numbers = checked_numbers(grid, values, len(sites))
    return Layer(
        name=name,
        statistic=statistic,
        sites=sites,
        is_map=is_map,
        grid=points,
        values=numbers,
        locate=lambda site, _: f"{name}, site {site + 1}",
        investigation_time=_within(about["investigationTime"], 0, 1e9),
        by_engine=True,
    )


def _lists(name: str, element: etree._Element, tag: str) -> list[Floats]:
    lists, count = [], 0
    for found in element.iter(f"{{*}}{tag}"):
        lists.append(np.array((found.text or "").split(), dtype=float))
        check_limit("max_curve_values", count := count + len(lists[-1]), "numbers", name)
    return lists


def _within(text: str | float, low: float, high: float) -> float:
    if not low < float(text) < high:
        raise ValueError
    return float(text)
