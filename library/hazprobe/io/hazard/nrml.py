"""OpenQuake's statistics as NRML, the XML of its older versions: a file of curves, or of one map."""

import re
from collections.abc import Iterator

import numpy as np
from lxml import etree

from hazprobe.data.hazard.model import Measures, Site
from hazprobe.data.hazard.published import Layer, Statistic, checked_numbers
from hazprobe.errors import InputError
from hazprobe.uploads import Upload


def is_nrml_statistic(file: Upload) -> bool:
    return bool(re.search(rb"<hazard(Curves|Map)\b[^>]*\bstatistics=", file.source.head(4096)))


def nrml_layers(file: Upload, measures: Measures) -> Iterator[Layer]:
    content = file.content
    try:
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
        for element in root.iter("{*}hazardCurves", "{*}hazardMap"):
            about = element.attrib
            imt = f"SA({about['saPeriod']})" if about["IMT"] == "SA" else about["IMT"]
            if about["statistics"] in ("mean", "std", "quantile") and measures.is_chosen(imt):
                yield _layer(file.name, element)
    except (etree.XMLSyntaxError, KeyError, ValueError):
        raise InputError.at(
            file.name, "is OpenQuake's XML, but damaged or cut short. Export or download it again"
        ) from None


def _layer(name: str, element: etree._Element) -> Layer:
    about = element.attrib
    statistic: Statistic = "mean" if about["statistics"] == "mean" else "std"
    if about["statistics"] == "quantile":
        statistic = _within(about["quantileValue"], 0, 1)
    if is_map := "poE" in about:
        nodes = [node.attrib for node in element.iter("{*}node")]
        places = [[node["lon"], node["lat"]] for node in nodes]
        grid, values = [_within(about["poE"], 0, 1)], [[node["iml"]] for node in nodes]
    else:
        places, values = _lists(element, "pos"), _lists(element, "poEs")
        (grid,) = np.array(_lists(element, "IMLs"), dtype=float)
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


def _lists(element: etree._Element, tag: str) -> list[list[str]]:
    return [(found.text or "").split() for found in element.iter(f"{{*}}{tag}")]


def _within(text: str, low: float, high: float) -> float:
    if not low < float(text) < high:
        raise ValueError
    return float(text)
