"""An example of each request. All are made up, but for Table 1 of Rougier, Sparks and Cashman (2015)."""

from typing import Any

_VOLCANOES_BY_EARLY_AND_LATE_COUNT = [[182, 30, 10, 2], [20, 5, 3, 1, 0, 1], [2, 1, 2, 2, 1], [], [0, 0, 1]]

PAPER_MODEL: dict[str, Any] = {
    "periods": [
        {"start": 1600, "end": 1799, "recording": {"uniform": [0, 0.9]}},
        {"start": 1800, "end": 2010, "recording": 0.9},
    ],
    "priors": {
        "active_share": {"uniform": [0, 1]},
        "mean_rate": {"uniform": [0.001, 0.01]},
        "rate_cv": {"uniform": [0.1, 2]},
    },
}
# The counts are eruptions of magnitude 4 or more at 263 stratovolcanoes, from the LaMEVE database.
TABLE_1: dict[str, Any] = PAPER_MODEL | {
    "counts": [
        {"eruptions": [early, late], "volcanoes": volcanoes}
        for early, row in enumerate(_VOLCANOES_BY_EARLY_AND_LATE_COUNT)
        for late, volcanoes in enumerate(row)
        if volcanoes
    ]
}

_VEI_BY_YEAR: dict[str, dict[int, int | None]] = {
    "Alder Peak": {1812: 4, 1871: 3, 1953: 2, 1961: 2, 1974: 3, 1982: 1, 1996: 2, 2004: None, 2015: 2},
    "Birch Peak": {1846: 3, 1928: 2, 1957: 2, 1988: 4, 2009: 2},
    "Cedar Dome": {1967: 1, 1999: 3, 2011: 2},
    "Hazel Caldera": {1835: 5},
    "Larch Shield": {1908: None, 1979: 0, 2018: 1},
    "Maple Cone": {},
    "Rowan Field": {},
    "Willow Maar": {},
}

_YEARS = {
    "Alder Peak": [1902, 1905, 1909, 1914, 1916, 1923, 1927, 1931, 1938, 1944],
    "Birch Peak": [1986, 1994, 1999, 2004, 2008, 2013, 2017],
    "Cedar Dome": [1911, 1936, 1958, 1983, 2009],
    "Hazel Caldera": [1963, 1967],
    "Larch Shield": [1929],
    "Maple Cone": [],
    "Rowan Field": [],
    "Willow Maar": [],
}

ERUPTION_OUTLOOK: dict[str, Any] = {
    "volcanoes": [
        {"id": name, "country": "Made-up Land", "eruptions": [{"year": year, "vei": 2} for year in years]}
        for name, years in _YEARS.items()
    ],
    "catalogue": {"min_vei": 2},
    "periods": [{"start": 1900, "end": 2019}],
}

_MADE_UP_LATER_ERUPTIONS = {(0, 0): 2, (0, 2): 1, (1, 1): 1, (2, 3): 1}

_MADE_UP_STATIONS = {
    "ALFA": (13.4, 42.35, 3),
    "BRAV": (15.2, 40.9, 2),
    "CHAR": (11.3, 43.8, 0),
    "DELT": (16.3, 39.3, 1),
    "ECHO": (13.1, 46.3, 2),
    "FOXT": (15.0, 37.5, 1),
    "GOLF": (7.6, 44.4, 0),
    "HOTL": (15.7, 41.7, 1),
}
"""Each one's longitude, latitude, and years with an exceedance."""
_MADE_UP_FLOWS = (
    112,
    158,
    94,
    131,
    207,
    88,
    143,
    119,
    176,
    102,
    127,
    165,
    79,
    138,
    231,
    108,
    149,
    97,
    184,
    122,
)
_MADE_UP_DEGREES = {
    1706: "VII",
    1741: "VI",
    1799: "VI-VII",
    1832: "VIII",
    1873: "VI",
    1915: "VII",
    1997: "VI",
}


def _eruption(year: int, vei: int | None) -> dict[str, int]:
    return {"year": year} if vei is None else {"year": year, "vei": vei}


FREQUENCY_MAGNITUDE: dict[str, Any] = {
    "volcanoes": [
        {"id": name, "country": "Made-up Land", "eruptions": list(map(_eruption, sizes, sizes.values()))}
        for name, sizes in _VEI_BY_YEAR.items()
    ],
    "periods": [{"start": 1800, "end": 1949}, {"start": 1950, "end": 2020}],
}


def _made_up_model(rate: float) -> dict[str, object]:
    curves = [[4 * rate * factor, rate * factor, rate * factor / 6] for factor in (0.7, 1, 1.3)]
    sites = [
        {"id": name, "lon": lon, "lat": lat, "curves": curves}
        for name, (lon, lat, _) in _MADE_UP_STATIONS.items()
    ]
    return {"levels": [0.05, 0.1, 0.2], "quantity": "annual_rate", "unit": "g", "sites": sites}


VERIFICATION = PAPER_MODEL | {"volcanoes": 263, "replications": 24}
MODEL_CHECK = TABLE_1 | {"check_replications": 400}
FORECAST_TEST = TABLE_1 | {
    "counts": [
        row | {"later_eruptions": _MADE_UP_LATER_ERUPTIONS.get(tuple(row["eruptions"]), 0)}
        for row in TABLE_1["counts"]
    ],
    "later": {"start": 2011, "end": 2020, "recording": 0.9},
}
ONTOLOGICAL_TEST: dict[str, Any] = {
    "ensemble": {"beta": [1.0, 10.7]},
    "observations": [
        {"stratum": "A=0", "exceedances": 0, "years": 35},
        {"stratum": "A=1", "exceedances": 10, "years": 15},
    ],
    "alternative": "greater",
}
MODEL_COMPARISON: dict[str, Any] = {
    "ensemble": _made_up_model(0.03),
    "rival": _made_up_model(0.3),
    "threshold": 0.1,
    "correlation_km": 50,
    "observations": [
        {"site": name, "exceedances": count, "years": 50} for name, (_, _, count) in _MADE_UP_STATIONS.items()
    ],
}
FLOODS: dict[str, Any] = {
    "hazard": "flood",
    "ensemble": {
        "levels": [100, 150, 200, 300],
        "quantity": "annual_rate",
        "unit": "m3/s",
        "sites": [
            {"id": "Made-up Weir", "curves": [[1.2, rate, rate / 4, rate / 50] for rate in (0.3, 0.4, 0.5)]}
        ],
    },
    "series": [
        {"site": "Made-up Weir", "year": year, "value": flow}
        for year, flow in enumerate(_MADE_UP_FLOWS, 1991)
    ],
    "unit": "m3/s",
    "return_period_years": [2, 10],
}
INTENSITY: dict[str, Any] = {
    "intensity": {"scale": "MCS"},
    "ensemble": {
        "levels": [5, 6, 7, 8],
        "quantity": "annual_rate",
        "unit": "MCS",
        "sites": [
            {
                "id": "Made-up Town",
                "curves": [[8 * rate, 3 * rate, rate, rate / 4] for rate in (0.007, 0.01, 0.014)],
            }
        ],
    },
    "series": [
        {"site": "Made-up Town", "year": year, "value": degree} for year, degree in _MADE_UP_DEGREES.items()
    ],
    "operating": [{"site": "Made-up Town", "start": 1700, "end": 2020}],
    "threshold": [6, 7],
}
