"""Made-up models in published layouts. The rate is a Gamma of shape 4 with the mean 0.02 (0.1 / level)²."""

import json
import math

import numpy as np
import pytest
from scipy import stats

from hazprobe.inputs.hazard.requests import HazardRequest
from hazprobe.uploads import Upload
from tests.processes.ontological.evidence import evidence_of

LEVELS = (0.05, 0.1, 0.2, 0.4)
PROBABILITIES = (0.99, 0.63, 0.1, 0.02)
RELATIVE = {"mean": 1} | {str(q): stats.gamma(4, scale=1 / 4).ppf(q) for q in (0.1, 0.5, 0.9)}
ROW = {"lon": 10, "lat": 45, "exceedances": 1, "years": 30}
INPUTS = {"threshold": 0.1, "counting": "events", "observations": [ROW]}
RATES = INPUTS | {"ensemble": {"quantity": "annual_rate"}}
IN_50 = INPUTS | {"ensemble": {"investigation_time": 50}}


def rates(relative):
    return [0.02 * relative * (0.1 / level) ** 2 for level in LEVELS]


def mapped(relative):
    return [0.1 * math.sqrt(0.02 * relative * 50 / -math.log1p(-chance)) for chance in PROBABILITIES]


def line(*cells):
    return ",".join(map(str, cells)) + "\n"


def curves_table(statistics=RELATIVE):
    rows = (line(10, 45, name, *rates(relative)) for name, relative in statistics.items())
    return line("lon", "lat", "statistic", *LEVELS) + "".join(rows)


def maps_table(grounds=((760, 1),), statistics=RELATIVE):
    header = line("lon", "lat", "vs30", "statistic", *(f"PGA-{chance}" for chance in PROBABILITIES))
    return header + "".join(
        line(10, 45, vs30, name, *mapped(relative * scale))
        for vs30, scale in grounds
        for name, relative in statistics.items()
    )


def engine_csv(is_map):
    files = {}
    for name, relative in RELATIVE.items():
        kind = name if name == "mean" else f"quantile-{name}"
        if is_map:
            headers = [f"{imt}-{chance / 10}" for imt in ("PGA", "SA(1.0)") for chance in PROBABILITIES]
            values = [0.1 * math.sqrt(0.02 * relative / -math.log1p(-p / 10)) for p in PROBABILITIES] * 2
        else:
            headers, values = [f"poe-{level}" for level in LEVELS], -np.expm1(-np.array(rates(relative)))
        title = f"#,,\"kind='{kind}', investigation_time=1.0" + ('"\n' if is_map else ", imt='PGA'\"\n")
        files[f"{len(files)}.csv"] = title + line("lon", "lat", *headers) + line(10, 45, *values)
    return files


def nrml(is_map):
    files = {}
    for name, relative in RELATIVE.items():
        about = 'IMT="SA" saPeriod="1.0" investigationTime="1.0" statistics='
        about += '"mean"' if name == "mean" else f'"quantile" quantileValue="{name}"'
        poes = [-math.expm1(-rate) for rate in rates(relative)]
        bodies = [
            f"<hazardCurves {about}><IMLs>{' '.join(map(str, LEVELS))}</IMLs><hazardCurve><gml:Point>"
            f"<gml:pos>10 45</gml:pos></gml:Point><poEs>{' '.join(map(str, poes))}</poEs></hazardCurve>"
            "</hazardCurves>"
        ]
        if is_map:
            bodies = [
                f'<hazardMap {about} poE="{poe}"><node lon="10" lat="45" iml="{level}"/></hazardMap>'
                for level, poe in zip(LEVELS, poes, strict=True)
            ]
        for body in bodies:
            files[f"{len(files)}.xml"] = (
                '<?xml version="1.0"?><nrml xmlns="http://openquake.org/xmlns/nrml/0.5" '
                f'xmlns:gml="http://www.opengis.net/gml">{body}</nrml>'
            )
    return files


def experts(result):
    return result["tests"][0]["experts"]["mean"], result["tests"][0]["experts"]["sd"]


@pytest.mark.parametrize(
    ("inputs", "files"),
    [
        (RATES, curves_table()),
        (RATES, curves_table({"Mean": 1, "cov": 0.1, "std": 0.5})),
        (RATES, curves_table({"mean": 1, "10th": RELATIVE["0.1"], "p90": RELATIVE["0.9"]})),
        (IN_50, maps_table()),
        (INPUTS, engine_csv(is_map=False)),
        (INPUTS | {"imt": "PGA"}, engine_csv(is_map=True)),
        (INPUTS | {"imt": "SA(1)"}, nrml(is_map=False)),
        (INPUTS, nrml(is_map=True)),
    ],
    ids=["table", "std", "percent", "maps", "engine", "engine's maps", "nrml", "nrml maps"],
)
def test_every_layout_gives_the_laws_mean_and_sd_and_its_settings_repeat_it(run, inputs, files):
    result = run(inputs, ensemble=files)
    assert experts(result) == pytest.approx((0.02, 0.01), rel=0.02)
    printed = {name: value for name, value in result["settings"].items() if name != "files"}
    assert run(printed | {"observations": [ROW]}, ensemble=files)["tests"] == result["tests"]


def test_the_basis_says_what_was_known():
    def basis(**ensemble):
        request = HazardRequest(**INPUTS, ensemble={"quantity": "annual_rate", **ensemble})
        return (
            evidence_of(request, {"ensemble": [Upload("a.csv", curves_table().encode())]})
            .models["ensemble"]
            .basis
        )

    assert (basis(), basis(mean_only=True)) == ("statistics", "mean")


def test_the_period_column_chooses_the_measure_and_the_headers_give_the_time_and_unit(run, refusal):
    header = line("lat", "lon", "period", "statistic", *(f"annual poe - {level} g" for level in LEVELS))
    table = header + "".join(
        line(45, 10, period, name, *rates(relative * scale))
        for period, scale in (("PGA", 1), ("0.5", 2))
        for name, relative in RELATIVE.items()
    )
    assert "several intensity measures: PGA, SA(0.5)" in refusal(INPUTS, ensemble=table)
    assert "probabilities in 1 years" in refusal(IN_50 | {"imt": "PGA"}, ensemble=table)
    result = run(INPUTS | {"imt": "SA(0.5)", "counting": "years"}, ensemble=table)
    assert (experts(result)[0], result["unit"]) == (pytest.approx(0.04, rel=1e-12), "g")


USGS_2014 = {
    "response": [
        {
            "metadata": {"imt": {"value": "SA0P2"}, "vs30": {"value": "760"}, "xvals": LEVELS},
            "data": [{"longitude": 10, "latitude": 45, "yvals": rates(1)}],
        }
    ]
}
USGS_SINCE = {
    "request": {"longitude": 10, "latitude": 45, "vs30": 760},
    "response": {
        "hazardCurves": [
            {
                "imt": {"value": "SA0P2"},
                "data": [
                    {"component": name, "values": {"xs": LEVELS, "ys": rates(share)}}
                    for name, share in (("Grid", 0.3), ("Total", 1))
                ],
            }
        ]
    },
}


def with_typical_spread(mean):
    return pytest.approx(mean), pytest.approx(0.4 * mean, rel=1e-3)


@pytest.mark.parametrize("answer", [USGS_2014, USGS_SINCE])
def test_a_mean_alone_is_tested_only_when_asked_for(run, refusal, answer):
    file = {"usgs.json": json.dumps(answer)}
    assert "mean_only" in refusal(INPUTS, ensemble=file)
    result = run(INPUTS | {"ensemble": {"mean_only": True}}, ensemble=file)
    assert (experts(result), result["imt"], result["unit"]) == (with_typical_spread(0.02), "SA(0.2)", "g")
    assert "not whole hazard curves" in refusal(INPUTS, ensemble={"usgs.json": json.dumps(answer)[:-9]})


def test_mean_only_takes_a_bare_curve_or_the_mean_of_branches(run, network):
    alone = {"ensemble": {"quantity": "annual_rate", "mean_only": True}}
    bare = line("lon", "lat", *LEVELS) + line(10, 45, *rates(1)) + line(11, 45, *rates(2))
    assert experts(run(INPUTS | alone, ensemble=bare)) == with_typical_spread(0.02)
    tree = {"ensemble": network["ensemble"] | {"mean_only": True}}
    row = {"site": "A", "exceedances": 1, "years": 30}
    assert experts(run(INPUTS | tree | {"observations": [row]})) == with_typical_spread(0.04)


def on_ground(**station):
    return IN_50 | {"observations": [ROW | station]}


def test_log_rate_is_linear_in_log_vs30_and_never_extrapolated(run, refusal):
    table = maps_table(grounds=((800, 1), (200, 4), (1500, 0.5)))
    for vs30, rate in ((400, 0.04), (800, 0.02)):
        assert experts(run(on_ground(vs30=vs30), ensemble=table))[0] == pytest.approx(rate, rel=1e-3)
    assert refusal(on_ground(vs30=150), ensemble=table).startswith("observations[0].vs30: is 150, but")
    assert refusal(on_ground(), ensemble=table).startswith("observations[0].vs30: is required")


def test_curves_of_one_vs30_reach_another_only_by_a_site_factor(run, refusal):
    assert "Give the station a site_factor" in refusal(on_ground(vs30=300), ensemble=maps_table())
    assert experts(run(on_ground(vs30=300, site_factor=1.25), ensemble=maps_table()))[0] == pytest.approx(
        0.02 * 1.25**2, rel=1e-3
    )
    result = run(RATES | {"observations": [ROW | {"vs30": 300}]}, ensemble=curves_table())
    assert any("Vs30 was not used" in warning["message"] for warning in result["warnings"])


def test_a_return_period_gives_each_station_its_own_threshold(run, refusal, network):
    rows = [{"site": "A", "site_factor": 1.5}, {"site": "C"}]
    inputs = network | {"threshold": None, "counting": "events"}
    inputs |= {"observations": [row | {"exceedances": 1, "years": 30} for row in rows]}
    result = run(inputs | {"return_period_years": 100})
    assert [test["threshold"] for test in result["tests"]] == pytest.approx([0.3, 0.2 * math.sqrt(2)])
    assert result["pooled"][0]["expected"] == pytest.approx(0.6)
    assert "runs from 25 to 400 years" in refusal(inputs | {"return_period_years": 475})
    assert "beside threshold" in refusal(inputs | {"return_period_years": 100, "threshold": 0.1})


def test_475_years_is_the_map_at_10_percent_in_50(run, refusal):
    table = "lon,lat,statistic,PGA-0.1\n10,45,mean,0.3\n10,45,0.1,0.2\n10,45,0.9,0.4\n"
    inputs = IN_50 | {"threshold": None, "return_period_years": 475}
    assert "maps at more probabilities" in refusal(inputs, ensemble=table)
    alone = {"ensemble": {"investigation_time": 50, "mean_only": True}}
    assert run(inputs | alone, ensemble=table)["tests"][0]["threshold"] == 0.3


@pytest.mark.parametrize(
    ("inputs", "files", "said"),
    [
        (RATES, curves_table({"0.1": 0.5, "0.9": 2}), "but not its mean"),
        (RATES, curves_table({"mean": 1, "0.84": 2}), "0.84 fractile, which does not settle"),
        (RATES, curves_table({"mean": 1, "0.1": 2, "0.9": 0.5}), "0.9 fractile lies below the 0.1"),
        (RATES, curves_table({"mean": 1, "high": 2}), 'row 3, column "statistic": "high" is not mean'),
        (RATES, curves_table() + line(10, 45, "mean", *rates(2)), "has another mean too"),
        (RATES, curves_table() + line(11, 45, "mean", *rates(2)), "no 0.1 fractile for the site at lon 11"),
        (RATES, curves_table() + line(11, 45, "0.1", *rates(2)), "but no mean"),
        (RATES, curves_table() + "11,45,mean,0.1,,0.01,0.001\n", 'row 6, column "0.1": is blank'),
        (RATES, curves_table() + "11,45,mean,0.1,0.2,0.01,0.001\n", "the curve rises"),
        (IN_50, maps_table().replace("vs30", "Vs30_median"), "looks like the Vs30"),
        (IN_50, maps_table() + "11,45,760,mean,0.1,0.2,0.15,0.3\n", "must rise as its probability falls"),
        (IN_50, maps_table(statistics={"mean": 1, "std": 0.5}), "the std of a map could be"),
        (
            INPUTS,
            engine_csv(is_map=False) | {"quantile_curve-0.2.csv": "lon,lat"},
            "0.2.csv: found no header",
        ),
        (INPUTS, maps_table(), "ensemble.investigation_time: is required"),
        (
            INPUTS,
            nrml(is_map=False) | {"0.xml": nrml(is_map=False)["0.xml"][:-30]},
            "0.xml: is OpenQuake's XML",
        ),
        (INPUTS, {"hazard_map-rlz-000_1.csv": "lon,lat,PGA-0.1\n10,45,0.2\n"}, "is one branch's map"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) and "\n" not in value else "",
)
def test_faulty_statistics_are_refused_for_their_own_cause(refusal, inputs, files, said):
    message = refusal(inputs, ensemble=files)
    assert said in message
    assert "realizations" not in message


@pytest.mark.parametrize("kind", ["curve", "map"])
def test_the_engines_fractiles_give_the_sd_of_its_whole_tree_at_every_site(run, reference_data, kind):
    folder = reference_data / "data" / "openquake" / "twelve-sites"

    def found(*patterns):
        places = [(lon, lat) for lon in (12.8, 13, 13.2, 13.4) for lat in (41.8, 42, 42.2)]
        rows = [ROW | {"lon": lon, "lat": lat} for lon, lat in places]
        files = {path.name: path.read_bytes() for pattern in patterns for path in folder.glob(pattern)}
        result = run(INPUTS | {"observations": rows, "independence_km": 0}, ensemble=files)
        return np.array([(test["experts"]["mean"], test["experts"]["sd"]) for test in result["tests"]])

    ratios = found(f"hazard_{kind}-mean*", f"quantile_{kind}*") / found("*rlz*", "realizations*")
    assert ratios[:, 0] == pytest.approx(1, abs=0.04)
    assert ratios[:, 1] == pytest.approx(1, abs=0.15)
