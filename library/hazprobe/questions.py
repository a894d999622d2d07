"""A function for each question. `python -m tools.generate` writes this file from the request models.

A keyword that is left at None has its default. A file is a path or a data frame.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, cast

from pydantic import BaseModel

from hazprobe.data.eruptions.catalogue import Catalogue
from hazprobe.data.eruptions.counts import Counts
from hazprobe.data.hazard.model import HazardModel
from hazprobe.data.hazard.records import Records
from hazprobe.processes.arguments import Files, Inputs
from hazprobe.results.eruptions.eruption_outlook import EruptionOutlookResult
from hazprobe.results.eruptions.forecast_test import ForecastTestResult
from hazprobe.results.eruptions.frequency_magnitude import FrequencyMagnitudeResult
from hazprobe.results.eruptions.model_check import ModelCheckResult
from hazprobe.results.eruptions.posterior import PosteriorResult
from hazprobe.results.eruptions.verification import VerificationResult
from hazprobe.results.hazard.model_comparison import ComparisonResult
from hazprobe.results.hazard.ontological_test import OntologicalResult
from hazprobe.running import answer

Fields = Mapping[str, Any] | BaseModel
"""A dict with the fields that the guides list, or the model of `hazprobe.models` that has them."""
Years = Fields | str | tuple[int, int] | tuple[int, int, float]
"""A span such as "1800-2010:0.9", (1800, 2010, 0.9) or {"start": 1800, "end": 2010, "recording": 0.9}."""


def posterior(
    inputs: Counts | Catalogue | Inputs | None = None,
    *,
    periods: Iterable[Years] | None = None,
    priors: Fields | None = None,
    method: Literal["adaptive", "paper"] | None = None,
    recording_by_group: bool | None = None,
    assume_steady: bool | None = None,
    catalogue: Fields | None = None,
    tables: Fields | None = None,
    counts: Iterable[Fields] | Files | Counts | None = None,
    quantiles: Iterable[float] | None = None,
    report_on: Fields | None = None,
    horizon_years: float | None = None,
    local_records: Iterable[Fields] | None = None,
    active_share: float | Fields | Fields | Fields | None = None,
    mean_rate: float | Fields | Fields | None = None,
    rate_cv: float | Fields | Fields | None = None,
    volcano_types: Iterable[str] | None = None,
    include_ids: Iterable[str] | None = None,
    include_uncertain: bool | None = None,
    population: Literal["listed", "erupted"] | None = None,
    population_size: int | None = None,
    group_by: str | None = None,
    complete_from: Fields | None = None,
    whole: bool | None = None,
    columns: Fields | None = None,
    min_vei: int | None = None,
    min_magnitude: float | None = None,
    countries: Iterable[str] | None = None,
    groups: Iterable[str] | None = None,
    ids: Iterable[str] | None = None,
    names: Iterable[str] | None = None,
    eruptions: Files | Catalogue | None = None,
    volcanoes: Files | None = None,
) -> PosteriorResult:
    """How often does each volcano erupt, and how complete is the record?

    The posterior of Rougier, Sparks and Cashman: how many volcanoes are active, how their rates vary, how
    complete the record is, and each volcano's chance of erupting. A dated catalogue is better served by
    eruption-outlook and frequency-magnitude.

    Parameters
    ----------
    inputs : A `Counts` or a `Catalogue`. Or a whole request: a dict, a request model or the path of a JSON
        file. Keywords override it.
    periods : Years with one standard of recording each. One period's recording must be known.
    priors : The priors of `active_share`, `mean_rate` and `rate_cv`. The defaults fit any size threshold.
    method : The paper computes as its section 4.5 does: a Sobol refinement, then a 15-point midpoint grid.
        Default: 'adaptive'.
    recording_by_group : Give each group of rows its own value of every uncertain recording. Default: False.
    assume_steady : Keep the periods as given, though their dates show a trend. Otherwise, where the dates of
        known recording show a trend (P < 0.001), the recording before the year from which they are steady is
        estimated. Default: False.
    catalogue : Which eruptions and volcanoes of an uploaded catalogue count.
    tables : By the name of a file part, how to read it: `columns`, `where` and `ignore`.
    counts : The eruptions of each volcano, by period. Files may take their place. It may be a file.
    quantiles : The probabilities at which each distribution is given. Default: [0.05, 0.5, 0.95].
    report_on : Rows that match any of these are reported. The fit uses all rows.
    horizon_years : The length of the forecast. Default: 10.
    local_records : Volcanoes with a record of their own, each read with the population as its prior.
    active_share : The prior of θ, the share of volcanoes that can erupt at all. Default: uniform on 0 to 1.
    mean_rate : The prior of μ, the mean of the active volcanoes' yearly rates. Default: log-uniform on 1e-6
        to 100.
    rate_cv : The prior of κ, the sd of those rates over their mean. Default: log-uniform on 0.1 to 10.
    volcano_types : The types of volcano that count, such as stratovolcano. That one also takes
        `Stratovolcano(es)` and `Stratovolcano?`. Default: all.
    include_ids : Volcanoes that count whatever their type, by their ids.
    include_uncertain : Count uncertain eruptions too. Discredited ones never count. Default: False.
    population : All the listed volcanoes, or only those that erupted at this size by the end of the last
        period. That selects on the outcome, and raises the rates of quiet volcanoes. Default: 'listed'.
    population_size : The number of volcanoes, quiet ones included, in place of a volcano list.
    group_by : The column that gives each volcano its group: region, subregion, country or any header.
    complete_from : The first year of each group's record. Earlier years are unobserved, and their rows
        dropped.
    whole : Vouch that the file holds every recorded eruption of these years, volcanoes and sizes. One that
        seems not to is then read with a warning, and not refused. Default: False.
    columns : The headers of the catalogue's columns that are not recognised. Give a dict such as `{"year":
        "Onset"}`.
    min_vei : The smallest eruption of a catalogue that counts, by its Volcanic Explosivity Index. Give this
        or `min_magnitude`. Default: none; a catalogue needs one.
    min_magnitude : The smallest magnitude that counts, in place of a VEI.
    countries : The countries to report on. The fit uses all. Default: all.
    groups : The groups to report on.
    ids : The volcanoes to report on, by their ids.
    names : The volcanoes to report on, by their names. Namesakes are all reported.
    eruptions : A catalogue of eruptions, in place of counts.
    volcanoes : The catalogue's list of volcanoes, quiet ones included.

    Returns
    -------
    PosteriorResult : Start with its `headline`, its `warnings` and `to_frame()`.

    Examples
    --------
    >>> import hazprobe
    >>> counts = [{"eruptions": [n], "volcanoes": k} for n, k in [(0, 40), (1, 9), (2, 3), (5, 1)]]
    >>> posterior(hazprobe.read_counts(counts), periods=["1800-2020:1"], horizon_years=5).headline
    'The chance of an eruption within 5 years, at one or more of 53 volcanoes, is 36%.'
    """
    return cast(PosteriorResult, answer("posterior", locals()))


def verification(
    inputs: Counts | Catalogue | Inputs | None = None,
    *,
    periods: Iterable[Years] | None = None,
    priors: Fields | None = None,
    method: Literal["adaptive", "paper"] | None = None,
    recording_by_group: bool | None = None,
    assume_steady: bool | None = None,
    catalogue: Fields | None = None,
    tables: Fields | None = None,
    volcanoes: int | Files | None = None,
    counts: Iterable[Fields] | Files | Counts | None = None,
    replications: int | None = None,
    levels: Iterable[float] | None = None,
    significance: float | None = None,
    seed: int | None = None,
    fault: Fields | None = None,
    active_share: float | Fields | Fields | Fields | None = None,
    mean_rate: float | Fields | Fields | None = None,
    rate_cv: float | Fields | Fields | None = None,
    volcano_types: Iterable[str] | None = None,
    include_ids: Iterable[str] | None = None,
    include_uncertain: bool | None = None,
    population: Literal["listed", "erupted"] | None = None,
    population_size: int | None = None,
    group_by: str | None = None,
    complete_from: Fields | None = None,
    whole: bool | None = None,
    columns: Fields | None = None,
    min_vei: int | None = None,
    min_magnitude: float | None = None,
    shape_factor: float | None = None,
    eruptions: Files | Catalogue | None = None,
) -> VerificationResult:
    """Is the posterior computed rightly for my priors and design?

    Draw parameters from your priors, simulate your design, fit, and test whether the posteriors are
    calibrated, as Rougier, Sparks and Cashman do in their section 3.

    Parameters
    ----------
    inputs : A `Counts` or a `Catalogue`. Or a whole request: a dict, a request model or the path of a JSON
        file. Keywords override it.
    volcanoes : Simulate this many volcanoes, all observed throughout. Give this or `counts`. Default: those
        of the uploaded files. It may be a file.
    counts : Only their design is used: the volcanoes, their groups and their `years_observed`. It may be a
        file.
    replications : How many data sets to simulate. Default: 1000.
    levels : The levels of the snug credible sets. Default: [0.5, 0.8, 0.95].
    significance : The chance of a false alarm. Default: 0.01.
    seed : The seed makes the run repeatable. Default: drawn, and reported.
    fault : An error planted on purpose, to show what the verification would notice.
    shape_factor : Plant an error: α times this in the likelihood, with β unchanged. The paper's appendix has
        1.1.
    periods, priors, method, recording_by_group, assume_steady, catalogue, tables, active_share, mean_rate,
        rate_cv, volcano_types, include_ids, include_uncertain, population, population_size, group_by,
        complete_from, whole, columns, min_vei, min_magnitude, eruptions : As in `posterior`.

    Returns
    -------
    VerificationResult : Start with its `headline`, its `warnings` and `to_frame()`.

    Examples
    --------
    >>> import hazprobe
    >>> verification(periods=["1800-2020:1"], volcanoes=50, replications=10, seed=1).passed
    True
    """
    return cast(VerificationResult, answer("verification", locals()))


def model_check(
    inputs: Counts | Catalogue | Inputs | None = None,
    *,
    periods: Iterable[Years] | None = None,
    priors: Fields | None = None,
    method: Literal["adaptive", "paper"] | None = None,
    recording_by_group: bool | None = None,
    assume_steady: bool | None = None,
    catalogue: Fields | None = None,
    tables: Fields | None = None,
    counts: Iterable[Fields] | Files | Counts | None = None,
    quantiles: Iterable[float] | None = None,
    report_on: Fields | None = None,
    replications: int | None = None,
    check_replications: int | None = None,
    significance: float | None = None,
    seed: int | None = None,
    active_share: float | Fields | Fields | Fields | None = None,
    mean_rate: float | Fields | Fields | None = None,
    rate_cv: float | Fields | Fields | None = None,
    volcano_types: Iterable[str] | None = None,
    include_ids: Iterable[str] | None = None,
    include_uncertain: bool | None = None,
    population: Literal["listed", "erupted"] | None = None,
    population_size: int | None = None,
    group_by: str | None = None,
    complete_from: Fields | None = None,
    whole: bool | None = None,
    columns: Fields | None = None,
    min_vei: int | None = None,
    min_magnitude: float | None = None,
    countries: Iterable[str] | None = None,
    groups: Iterable[str] | None = None,
    ids: Iterable[str] | None = None,
    names: Iterable[str] | None = None,
    eruptions: Files | Catalogue | None = None,
    volcanoes: Files | None = None,
) -> ModelCheckResult:
    """Do data from the fitted eruption model look like mine?

    The Turing test of Rougier, Sparks and Cashman: the most active volcano in a line-up with those of data
    simulated from the fitted model, and numeric checks beside it.

    Parameters
    ----------
    inputs : A `Counts` or a `Catalogue`. Or a whole request: a dict, a request model or the path of a JSON
        file. Keywords override it.
    replications : How many simulated data sets stand in the line-up. Default: 9.
    check_replications : The replicates behind the numeric checks. Never fewer than `replications` are used.
        Default: 2000.
    significance : The chance of a false alarm. Default: 0.05.
    periods, priors, method, recording_by_group, assume_steady, catalogue, tables, counts, quantiles,
        report_on, active_share, mean_rate, rate_cv, volcano_types, include_ids, include_uncertain,
        population, population_size, group_by, complete_from, whole, columns, min_vei, min_magnitude,
        countries, groups, ids, names, eruptions, volcanoes : As in `posterior`.
    seed : As in `verification`.

    Returns
    -------
    ModelCheckResult : Start with its `headline`, its `warnings` and `to_frame()`.

    Examples
    --------
    >>> import hazprobe
    >>> counts = [{"eruptions": [n], "volcanoes": k} for n, k in [(0, 40), (1, 9), (2, 3), (5, 1)]]
    >>> model_check(hazprobe.read_counts(counts), periods=["1800-2020:1"], seed=1).rejected
    False
    """
    return cast(ModelCheckResult, answer("model-check", locals()))


def forecast_test(
    inputs: Counts | Catalogue | Inputs | None = None,
    *,
    periods: Iterable[Years] | None = None,
    priors: Fields | None = None,
    method: Literal["adaptive", "paper"] | None = None,
    recording_by_group: bool | None = None,
    assume_steady: bool | None = None,
    catalogue: Fields | None = None,
    tables: Fields | None = None,
    counts: Iterable[Fields] | Files | Counts | None = None,
    quantiles: Iterable[float] | None = None,
    report_on: Fields | None = None,
    later: Years | None = None,
    alternative: Literal["two-sided", "greater", "less"] | None = None,
    significance: float | None = None,
    active_share: float | Fields | Fields | Fields | None = None,
    mean_rate: float | Fields | Fields | None = None,
    rate_cv: float | Fields | Fields | None = None,
    volcano_types: Iterable[str] | None = None,
    include_ids: Iterable[str] | None = None,
    include_uncertain: bool | None = None,
    population: Literal["listed", "erupted"] | None = None,
    population_size: int | None = None,
    group_by: str | None = None,
    complete_from: Fields | None = None,
    whole: bool | None = None,
    columns: Fields | None = None,
    min_vei: int | None = None,
    min_magnitude: float | None = None,
    countries: Iterable[str] | None = None,
    groups: Iterable[str] | None = None,
    ids: Iterable[str] | None = None,
    names: Iterable[str] | None = None,
    eruptions: Files | Catalogue | None = None,
    volcanoes: Files | None = None,
) -> ForecastTestResult:
    """Did later years go as forecast?

    Fit the eruption model, then test it on a later window: the total, the eruptions at quiet volcanoes, and
    whether its ranking beat equal rates. The example's later decade is made up.

    Parameters
    ----------
    inputs : A `Counts` or a `Catalogue`. Or a whole request: a dict, a request model or the path of a JSON
        file. Keywords override it.
    counts : The eruptions of each volcano, by period and in the later years. Files may take their place. It
        may be a file.
    later : The years to test on, and their recording.
    alternative : The test looks for too many (greater), too few (less), or both (two-sided). Default:
        'two-sided'.
    periods, priors, method, recording_by_group, assume_steady, catalogue, tables, quantiles, report_on,
        active_share, mean_rate, rate_cv, volcano_types, include_ids, include_uncertain, population,
        population_size, group_by, complete_from, whole, columns, min_vei, min_magnitude, countries, groups,
        ids, names, eruptions, volcanoes : As in `posterior`.
    significance : As in `model_check`.

    Returns
    -------
    ForecastTestResult : Start with its `headline`, its `warnings` and `to_frame()`.

    Examples
    --------
    >>> import hazprobe
    >>> counts = [{"eruptions": [0], "volcanoes": 40}, {"eruptions": [6], "later_eruptions": 1}]
    >>> forecast_test(counts=counts, periods=["1800-2000:1"], later="2001-2020:1").rejected
    False
    """
    return cast(ForecastTestResult, answer("forecast-test", locals()))


def frequency_magnitude(
    inputs: Catalogue | Inputs | None = None,
    *,
    volcanoes: Iterable[Fields] | Files | None = None,
    catalogue: Fields | None = None,
    tables: Fields | None = None,
    report_on: Fields | None = None,
    horizon_years: float | None = None,
    first_year: int | None = None,
    quantiles: Iterable[float] | None = None,
    draws: int | None = None,
    seed: int | None = None,
    last_year: int | None = None,
    periods: Iterable[Years] | None = None,
    later: Years | None = None,
    keep_draws: int | None = None,
    volcano_types: Iterable[str] | None = None,
    include_ids: Iterable[str] | None = None,
    include_uncertain: bool | None = None,
    population: Literal["listed", "erupted"] | None = None,
    population_size: int | None = None,
    group_by: str | None = None,
    complete_from: Fields | None = None,
    whole: bool | None = None,
    columns: Fields | None = None,
    countries: Iterable[str] | None = None,
    groups: Iterable[str] | None = None,
    ids: Iterable[str] | None = None,
    names: Iterable[str] | None = None,
    eruptions: Files | Catalogue | None = None,
) -> FrequencyMagnitudeResult:
    """How often does each size of eruption happen?

    How often each size of eruption happens in the long run, at each volcano and in total. It is a view of the
    same fit as the outlook, and gives the same chances. The example is made up.

    Parameters
    ----------
    inputs : A `Catalogue`. Or a whole request: a dict, a request model or the path of a JSON file. Keywords
        override it.
    volcanoes : The volcanoes with their eruptions, in place of both files. It may be a file.
    catalogue : Which volcanoes of an uploaded catalogue count, with eruptions of any VEI, or of none.
    first_year : The first year of the horizon. Years between it and the last that is fitted are unobserved.
        Default: the year after the last that is fitted.
    draws : The number of draws of the shared parameters. Four times as many halve the numerical error.
        Default: 400.
    last_year : The last year that is fitted. Default: the year before the later years, or else before the
        catalogue's download.
    periods : Years with one standard of recording each, in order. The last is complete. Default: cut where
        recording improved, up to the last year.
    later : Years that are kept from the fit, and on which its forecast is scored.
    keep_draws : The number of joint draws of the volcanoes' long-run rates to keep, as draws.nc. Default: 0.
    eruptions : A catalogue of eruptions.
    tables, report_on, horizon_years, quantiles, volcano_types, include_ids, include_uncertain, population,
        population_size, group_by, complete_from, whole, columns, countries, groups, ids, names : As in
        `posterior`.
    seed : As in `verification`.

    Returns
    -------
    FrequencyMagnitudeResult : Start with its `headline`, its `warnings` and `to_frame()`.

    Examples
    --------
    >>> import hazprobe
    >>> years = {"A": [1911, 1936, 1958, 1983, 2009], "B": [1963, 1967], "C": []}
    >>> volcanoes = [{"id": v, "eruptions": [{"year": y, "vei": 3} for y in years[v]]} for v in years]
    >>> rates = frequency_magnitude(hazprobe.read_catalogue(volcanoes), periods=["1900-2019"], seed=1)
    >>> [size.min_vei for size in rates.sizes]
    [0, 3, 4, 5, 6, 7]
    """
    return cast(FrequencyMagnitudeResult, answer("frequency-magnitude", locals()))


def eruption_outlook(
    inputs: Catalogue | Inputs | None = None,
    *,
    volcanoes: Iterable[Fields] | Files | None = None,
    catalogue: Fields | None = None,
    tables: Fields | None = None,
    report_on: Fields | None = None,
    horizon_years: float | None = None,
    first_year: int | None = None,
    quantiles: Iterable[float] | None = None,
    draws: int | None = None,
    seed: int | None = None,
    last_year: int | None = None,
    periods: Iterable[Years] | None = None,
    later: Years | None = None,
    simulations: int | None = None,
    volcano_types: Iterable[str] | None = None,
    include_ids: Iterable[str] | None = None,
    include_uncertain: bool | None = None,
    population: Literal["listed", "erupted"] | None = None,
    population_size: int | None = None,
    group_by: str | None = None,
    complete_from: Fields | None = None,
    whole: bool | None = None,
    columns: Fields | None = None,
    min_vei: int | None = None,
    min_magnitude: float | None = None,
    countries: Iterable[str] | None = None,
    groups: Iterable[str] | None = None,
    ids: Iterable[str] | None = None,
    names: Iterable[str] | None = None,
    eruptions: Files | Catalogue | None = None,
) -> EruptionOutlookResult:
    """Which volcanoes will erupt in the coming years?

    Each volcano's chance of erupting in the coming years, at every size, from a model in which rates drift.
    It rests on the dates and sizes of past eruptions, and knows nothing of present unrest. The example is
    made up.

    Parameters
    ----------
    inputs : A `Catalogue`. Or a whole request: a dict, a request model or the path of a JSON file. Keywords
        override it.
    catalogue : The size that an outlook speaks of, and which volcanoes count. The fit uses eruptions of all
        sizes.
    simulations : The number of futures to simulate, eruption by eruption, as events.csv. Default: 0.
    min_vei : The size that the headline, the total and the ranks speak of: this VEI or more. Default: 0,
        which is every eruption, of unknown size too.
    min_magnitude : The smallest magnitude that the outlook speaks of, in place of a VEI.
    volcanoes, first_year, draws, last_year, periods, later, eruptions : As in `frequency_magnitude`.
    tables, report_on, horizon_years, quantiles, volcano_types, include_ids, include_uncertain, population,
        population_size, group_by, complete_from, whole, columns, countries, groups, ids, names : As in
        `posterior`.
    seed : As in `verification`.

    Returns
    -------
    EruptionOutlookResult : Start with its `headline`, its `warnings` and `to_frame()`.

    Examples
    --------
    >>> import hazprobe
    >>> years = {"A": [1911, 1936, 1958, 1983, 2009], "B": [1963, 1967], "C": []}
    >>> volcanoes = [{"id": v, "eruptions": [{"year": y, "vei": 3} for y in years[v]]} for v in years]
    >>> outlook = eruption_outlook(hazprobe.read_catalogue(volcanoes), min_vei=3, periods=["1900-2019"])
    >>> outlook.to_frame()["id"].tolist()
    ['A', 'B', 'C']
    """
    return cast(EruptionOutlookResult, answer("eruption-outlook", locals()))


def ontological_test(
    inputs: HazardModel | Inputs | None = None,
    second: Records | None = None,
    *,
    ensemble: Fields | Files | HazardModel | None = None,
    observations: Iterable[Fields] | Files | None = None,
    series: Iterable[Fields] | Files | None = None,
    operating: Iterable[Fields] | Files | None = None,
    stations: Iterable[Fields] | Files | None = None,
    records: Fields | Records | None = None,
    unit: str | None = None,
    threshold: float | Iterable[float] | None = None,
    return_period_years: float | Iterable[float] | None = None,
    imt: str | Iterable[str] | None = None,
    site_tolerance_km: float | None = None,
    counting: Literal["years", "events"] | None = None,
    hazard: Literal["earthquake", "flood", "rain", "sea_level", "wind", "tsunami", "tephra", "other"]
    | None = None,
    return_period_of: Literal["rate", "probability"] | None = None,
    series_of: Literal["annual_maxima", "peaks"] | None = None,
    year_starts: int | None = None,
    intensity: Fields | None = None,
    tables: Fields | None = None,
    correlation_km: float | None = None,
    site_scatter: float | None = None,
    independence_km: float | None = None,
    extension: Literal["both", "beta", "discrete"] | None = None,
    alternative: Literal["two-sided", "greater", "less"] | None = None,
    significance: float | None = None,
    fields: Fields | Files | None = None,
    looks: Years | None = None,
    weights: Iterable[float] | None = None,
    investigation_time: float | None = None,
    quantity: Literal["probability", "annual_rate"] | None = None,
    ensemble_unit: str | None = None,
    confidence: float | None = None,
    distribution: Literal["gev", "gumbel", "glo", "lp3", "gpd"] | None = None,
    heavy_tail_sign: Literal["positive", "negative"] | None = None,
    independent_sites: bool | None = None,
    mean_only: bool | None = None,
    assumed_cv: float | None = None,
    window: Years | None = None,
    min_magnitude: float | None = None,
    min_coverage: float | None = None,
    decluster: bool | None = None,
    component: Literal["RotD50", "RotD100", "geometric_mean", "larger", "vertical"] | None = None,
    intensity_scale: Literal["MMI", "MCS", "EMS-98"] | None = None,
    conversion: str | Fields | None = None,
    conversion_component: Literal["RotD50", "geometric_mean", "larger", "RotD100"] | None = None,
    intensity_curves: Literal["whole_degrees", "continuous"] | None = None,
    field_years: int | None = None,
) -> OntologicalResult:
    """Do my stations' records reject the hazard model?

    Whether observed exceedances reject the experts' distribution of a logic tree, after Marzocchi and Jordan
    (2014): for one record, for strata, or for a network whose stations share events, with the power of each
    test.

    Parameters
    ----------
    inputs : A `HazardModel`. Or a whole request: a dict, a request model or the path of a JSON file. Keywords
        override it.
    second : The `Records` that test it.
    ensemble : One of `beta`, `probabilities`, or `levels` with `sites`. Beside files, none of them. It may be
        a file.
    observations : Counts of exceedances, with the years in which they were counted. It may be a file.
    series : Recorded peaks, in place of `observations`. They need `operating`, `unit` and a threshold. It may
        be a file.
    operating : The years in which each station ran. An operating year with no record in `series` is a quiet
        year. It may be a file.
    stations : The stations' places and ground, which win over those in any other table. It may be a file.
    records : Says that `series` is a flatfile and `operating` an inventory, and what of them counts.
    unit : The unit of the values in the series, such as g, cm/s2 or m3/s. Default: as the series states it.
    threshold : The level that counts, in the model's unit or as a degree of intensity. With `series`, it may
        be a list. Default: none; curves need this or a return period.
    return_period_years : Each site is tested at the level that the model exceeds so often, in place of a
        threshold. With `series`, it may be a list.
    imt : The intensity measure, such as PGA. It may be a list, if the records are a flatfile or name each
        row's `imt`. Default: as the files state it.
    site_tolerance_km : How far a station may be from its site. Default: 1; for a model on a grid, its
        spacing.
    counting : Count the years with an exceedance, or the events. Default: 'years'.
    hazard : The kind of hazard, which sets words, units and defaults. Default: earthquake for ground motion
        and intensity, else other.
    return_period_of : Whether one over a return period is an annual rate or an annual probability. Default:
        probability for flood and rain, else rate.
    series_of : A year with no value is missing among annual maxima, and quiet among peaks. Default: as the
        hazard and the series show.
    year_starts : The month in which a year starts: 10 for water years. A year is named for its start.
        Default: 1.
    intensity : Says that thresholds and values are degrees of intensity.
    correlation_km : Two stations this far apart have half-correlated years. At 0, all are independent.
        Default: from a series; with counts, 150 for earthquakes and else no limit.
    site_scatter : The sd of the log of each station's unknown, lasting amplification; for intensity, in
        degrees. Default: for several stations on curves, 0.4 for ground motion and 0.5 for intensity; else 0.
    independence_km : Only stations at least this far apart are pooled, longest record first. Default: 0.
    extension : Fit a Beta to the branches (beta), take them as they are (discrete), or reject only if both
        do. For events, a Gamma takes the Beta's place. Default: 'both'.
    fields : The length of the ground-motion fields, whose files give the total's exact law. It may be a file.
    looks : The years after which the test is repeated. All of them together keep the significance. It needs a
        series. Default: one test.
    weights : One weight a branch, with a sum within 1% of 1. Default: the files' weights, or else equal ones.
    investigation_time : The years that the model's probabilities refer to. Default: as the files state it.
    quantity : What the curves hold. Annual rates need no investigation time. Default: 'probability'.
    ensemble_unit : The unit of the model's levels, such as g, cm/s2 or m3/s. Default: as the files state it.
    confidence : The share of the experts' doubt that lies between a table's lower and upper bounds. Default:
        90%.
    distribution : The law whose fitted parameters the table holds, if no column names it.
    heavy_tail_sign : The sign of the table's shape for a heavy tail. A column headed k, kappa or c needs it.
    independent_sites : Whether the errors of a fitted distribution are independent from site to site.
        Default: False.
    mean_only : Take the model's mean alone, as for one that publishes no uncertainty. Default: False.
    assumed_cv : The spread of a mean's unpublished branches: the sd of their rates, over their mean. That is
        typical of a logic tree, and 0 takes the hazard as known exactly. Default: 0.4.
    window : The years in which the flatfile has every exceedance at every running station. Default: none; a
        flatfile needs them.
    min_magnitude : The model's least magnitude. Records of smaller earthquakes are left out.
    min_coverage : A calendar year counts if the station ran for this share of it. Default: 0.95.
    decluster : Leave out foreshocks and aftershocks, by Gardner and Knopoff's windows. Default: no; state it
        to count events.
    component : The model's component, which the flatfile must have. Default: RotD50.
    intensity_scale : The scale, if thresholds and values are degrees of intensity. Default: none, unless the
        unit is a scale.
    conversion : The relation from ground motion to intensity: wald-1999, atkinson-kaka-2007, worden-2012,
        caprio-2015, faenza-michelini-2010, oliveti-2022. Default: none; curves of ground motion need one.
    conversion_component : The model's component, for a published relation. Default: the files' own, or else
        RotD50.
    intensity_curves : How curves in intensity are read. Default: as whole degrees, if they have no others and
        are not OpenQuake's.
    field_years : The years that were simulated in the fields of each branch. They are OpenQuake's
        investigation_time times ses_per_logic_tree_path. Default: none; fields need them.
    tables : As in `posterior`.
    alternative : As in `forecast_test`.
    significance : As in `model_check`.

    Returns
    -------
    OntologicalResult : Start with its `headline`, its `warnings` and `to_frame()`.

    Examples
    --------
    >>> import hazprobe
    >>> model = hazprobe.read_hazard_model({"beta": [1.0, 10.7]})
    >>> records = hazprobe.read_records(observations=[{"exceedances": 10, "years": 50}])
    >>> ontological_test(model, records, alternative="greater").headline
    'The observations do not reject the ensemble (P = 0.12, significance 0.05).'
    """
    return cast(OntologicalResult, answer("ontological-test", locals()))


def model_comparison(
    inputs: HazardModel | Inputs | None = None,
    second: HazardModel | Records | None = None,
    third: HazardModel | Records | None = None,
    *,
    ensemble: Fields | Files | HazardModel | None = None,
    observations: Iterable[Fields] | Files | None = None,
    series: Iterable[Fields] | Files | None = None,
    operating: Iterable[Fields] | Files | None = None,
    stations: Iterable[Fields] | Files | None = None,
    records: Fields | Records | None = None,
    unit: str | None = None,
    threshold: float | Iterable[float] | None = None,
    return_period_years: float | Iterable[float] | None = None,
    imt: str | Iterable[str] | None = None,
    site_tolerance_km: float | None = None,
    counting: Literal["years", "events"] | None = None,
    hazard: Literal["earthquake", "flood", "rain", "sea_level", "wind", "tsunami", "tephra", "other"]
    | None = None,
    return_period_of: Literal["rate", "probability"] | None = None,
    series_of: Literal["annual_maxima", "peaks"] | None = None,
    year_starts: int | None = None,
    intensity: Fields | None = None,
    tables: Fields | None = None,
    correlation_km: float | None = None,
    site_scatter: float | None = None,
    independence_km: float | None = None,
    extension: Literal["both", "beta", "discrete"] | None = None,
    alternative: Literal["two-sided", "greater", "less"] | None = None,
    significance: float | None = None,
    rival: Fields | Files | HazardModel | None = None,
    weights: Iterable[float] | None = None,
    investigation_time: float | None = None,
    quantity: Literal["probability", "annual_rate"] | None = None,
    ensemble_unit: str | None = None,
    confidence: float | None = None,
    distribution: Literal["gev", "gumbel", "glo", "lp3", "gpd"] | None = None,
    heavy_tail_sign: Literal["positive", "negative"] | None = None,
    independent_sites: bool | None = None,
    mean_only: bool | None = None,
    assumed_cv: float | None = None,
    window: Years | None = None,
    min_magnitude: float | None = None,
    min_coverage: float | None = None,
    decluster: bool | None = None,
    component: Literal["RotD50", "RotD100", "geometric_mean", "larger", "vertical"] | None = None,
    intensity_scale: Literal["MMI", "MCS", "EMS-98"] | None = None,
    conversion: str | Fields | None = None,
    conversion_component: Literal["RotD50", "geometric_mean", "larger", "RotD100"] | None = None,
    intensity_curves: Literal["whole_degrees", "continuous"] | None = None,
    rival_weights: Iterable[float] | None = None,
    rival_investigation_time: float | None = None,
    rival_quantity: Literal["probability", "annual_rate"] | None = None,
    rival_unit: str | None = None,
    rival_confidence: float | None = None,
    rival_distribution: Literal["gev", "gumbel", "glo", "lp3", "gpd"] | None = None,
    rival_heavy_tail_sign: Literal["positive", "negative"] | None = None,
    rival_independent_sites: bool | None = None,
    rival_mean_only: bool | None = None,
    rival_assumed_cv: float | None = None,
) -> ComparisonResult:
    """Is one hazard model better than another on these records?

    Whether one hazard model predicted the records better than another, by a proper score whose standard error
    allows for shared events. The example's models and records are made up.

    Parameters
    ----------
    inputs : A `HazardModel`. Or a whole request: a dict, a request model or the path of a JSON file. Keywords
        override it.
    second : The rival `HazardModel`.
    third : The `Records` on which they are compared.
    rival : The other model. Thresholds, and their unit, are those of `ensemble`. It may be a file.
    rival_weights : One weight a branch, with a sum within 1% of 1. Default: the files' weights, or else equal
        ones.
    rival_investigation_time : The years that the model's probabilities refer to. Default: as the files state
        it.
    rival_quantity : What the curves hold. Annual rates need no investigation time. Default: 'probability'.
    rival_unit : The unit of the model's levels, such as g, cm/s2 or m3/s. Default: as the files state it.
    rival_confidence : The share of the experts' doubt that lies between a table's lower and upper bounds.
        Default: 90%.
    rival_distribution : The law whose fitted parameters the table holds, if no column names it.
    rival_heavy_tail_sign : The sign of the table's shape for a heavy tail. A column headed k, kappa or c
        needs it.
    rival_independent_sites : Whether the errors of a fitted distribution are independent from site to site.
        Default: False.
    rival_mean_only : Take the model's mean alone, as for one that publishes no uncertainty. Default: False.
    rival_assumed_cv : The spread of a mean's unpublished branches: the sd of their rates, over their mean.
        That is typical of a logic tree, and 0 takes the hazard as known exactly. Default: 0.4.
    ensemble, observations, series, operating, stations, records, unit, threshold, return_period_years, imt,
        site_tolerance_km, counting, hazard, return_period_of, series_of, year_starts, intensity,
        correlation_km, site_scatter, independence_km, extension, weights, investigation_time, quantity,
        ensemble_unit, confidence, distribution, heavy_tail_sign, independent_sites, mean_only, assumed_cv,
        window, min_magnitude, min_coverage, decluster, component, intensity_scale, conversion,
        conversion_component, intensity_curves : As in `ontological_test`.
    tables : As in `posterior`.
    alternative : As in `forecast_test`.
    significance : As in `model_check`.

    Returns
    -------
    ComparisonResult : Start with its `headline`, its `warnings` and `to_frame()`.

    Examples
    --------
    >>> import hazprobe
    >>> model = hazprobe.read_hazard_model({"beta": [1.0, 10.7]})
    >>> records = hazprobe.read_records(observations=[{"exceedances": 10, "years": 50}])
    >>> model_comparison(model, hazprobe.read_hazard_model({"beta": [1.0, 300]}), records).better
    'ensemble'
    """
    return cast(ComparisonResult, answer("model-comparison", locals()))
