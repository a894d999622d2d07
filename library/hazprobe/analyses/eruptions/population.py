"""All that a posterior says about the population as a whole, in the result's shapes."""

from collections.abc import Sequence

import numpy as np

from hazprobe.analyses.eruptions.count_job import bound_warnings
from hazprobe.arrays import Bools, Floats
from hazprobe.eruptions.bounds import bound_decides_total, prior_narrows_total
from hazprobe.eruptions.fit import fit
from hazprobe.eruptions.forecast import any_eruption_probability
from hazprobe.eruptions.integration import margins
from hazprobe.eruptions.integration.adaptive import COARSE
from hazprobe.eruptions.posterior import Posterior
from hazprobe.eruptions.priors import Prior
from hazprobe.eruptions.total_rate import total_rate, upper_limit
from hazprobe.eruptions.volcanoes import RateModel, prior_rate_model
from hazprobe.inputs.eruptions.count_requests import PosteriorRequest
from hazprobe.notices import Notice, WarningCode
from hazprobe.results.distributions import Distribution, ReturnPeriod, return_periods
from hazprobe.results.eruptions.posterior import Group, Margin, NewVolcano, Parameters
from hazprobe.results.result import Curve
from hazprobe.schema import Model

_TAIL = np.array([1e-4, 1e-3, 0.004, 0.01, 0.02, 0.035])
_CURVE_PROBABILITIES = np.r_[_TAIL, np.linspace(0.05, 0.95, 37), 1 - _TAIL[::-1]].round(4)


class Population(Model):
    parameters: Parameters
    groups: list[Group] | None
    new_volcano: NewVolcano
    any_probability: float
    quiet_any_probability: float
    log_evidence: float
    numerical_error: float
    warnings: list[Notice]
    total_rate: Distribution | None = None
    return_period_years: list[ReturnPeriod] | None = None
    rate_at_most: float | None = None


def _curve(values: Floats, probabilities: Floats) -> Curve:
    return Curve(value=values.tolist(), probability=probabilities.tolist())


def _margin(margin: margins.Margin, prior: Prior, quantiles: Sequence[float]) -> Margin:
    drawn = np.array([0.0, 1.0]) if margin.is_fixed else _CURVE_PROBABILITIES
    drawn_prior = np.unique(np.r_[0, drawn, 1])
    return Margin.of(
        margin.mean,
        margin.sd,
        quantiles,
        margin.quantile(np.array(quantiles)),
        cdf=_curve(margin.quantile(drawn), drawn),
        prior_cdf=_curve(prior.quantile(drawn_prior), drawn_prior),
    )


def _with_opposites(quantiles: Sequence[float]) -> list[float]:
    """Return periods need the opposite quantiles of the rate."""
    return [*quantiles, *(1 - p for p in quantiles)]


def _new_volcano(model: RateModel, quantiles: Sequence[float]) -> NewVolcano:
    rate, *curve = model.of_new_volcano(_with_opposites(quantiles))
    own, opposite = np.split(rate.quantiles, 2)
    _, *prior_curve = prior_rate_model(model.posterior.priors).of_new_volcano([])
    margin = Margin.of(rate.mean, rate.sd, quantiles, own, cdf=_curve(*curve), prior_cdf=_curve(*prior_curve))
    return NewVolcano(rate=margin, return_period_years=return_periods(quantiles, opposite))


def _grid_error(
    request: PosteriorRequest, posterior: Posterior, model: RateModel
) -> tuple[float, list[Notice]]:
    """The paper's grid cannot tell its own error, so it is measured against the adaptive method."""
    exact = fit(model.rows.counts, posterior.priors, quantiles=request.quantiles)
    pairs = zip(posterior.margins, exact.margins, strict=True)
    error = max(margins.disagreement(*pair, np.array(request.quantiles))[0] for pair in pairs)
    message = (
        f"The paper's grid is off by up to {error:.2g} posterior standard deviations here. "
        'The default, "method": "adaptive", is more accurate.'
    )
    notices = [Notice(code=WarningCode.COARSE_GRID, message=message)] if error > COARSE.sd else []
    return error + exact.numerical_error, notices


def describe_population(
    request: PosteriorRequest, posterior: Posterior, model: RateModel, reported: Bools
) -> Population:
    priors, quantiles, counts = posterior.priors, request.quantiles, model.rows.counts
    names = request.group_names(request.counts)
    recording = [
        [_margin(margin, prior, quantiles) for margin, prior in zip(group, priors.recording, strict=True)]
        for group in posterior.recording
    ]
    sizes = np.bincount(counts.group, counts.volcanoes)
    groups = [
        Group(name=name, volcanoes=int(sizes[i]), recording=recording[i]) for i, name in enumerate(names)
    ]
    error, notices = posterior.numerical_error, list[Notice]()
    if request.method == "paper":
        error, notices = _grid_error(request, posterior, model)
    anywhere, at_quiet = any_eruption_probability(
        model.posterior, model.rows, reported, request.horizon_years
    )
    total = total_rate(model.posterior, model.rows, reported, np.array(_with_opposites(quantiles)))
    own, opposite = np.split(total.quantiles, 2)
    at_most = None
    by_bound = bound_decides_total(model.posterior, counts, reported)
    if by_bound or prior_narrows_total(priors, counts):
        anchors = request.anchors()
        least = [prior.low * (index in anchors) for index, prior in enumerate(priors.recording)]
        at_most = upper_limit(counts, np.array(least), reported)
    return Population(
        parameters=Parameters(
            active_share=_margin(posterior.active_share, priors.active_share, quantiles),
            mean_rate=_margin(posterior.mean_rate, priors.mean_rate, quantiles),
            rate_cv=_margin(posterior.rate_cv, priors.rate_cv, quantiles),
            recording=None if groups else recording[0],
        ),
        groups=groups or None,
        new_volcano=_new_volcano(model, quantiles),
        any_probability=anywhere,
        quiet_any_probability=at_quiet,
        log_evidence=posterior.log_evidence,
        numerical_error=error,
        warnings=bound_warnings(posterior, request, decides_total=by_bound) + notices,
        total_rate=Distribution.of(total.mean, total.sd, quantiles, own),
        return_period_years=None if by_bound else return_periods(quantiles, opposite),
        rate_at_most=at_most,
    )
