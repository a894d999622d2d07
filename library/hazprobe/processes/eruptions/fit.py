"""What every process that fits a user's counts says about the fit."""

from collections.abc import Sequence

from hazprobe.eruptions.bounds import pressed_bounds, upper_bound_decides_mean
from hazprobe.eruptions.counts import Counts
from hazprobe.eruptions.posterior import Posterior
from hazprobe.processes.eruptions.models.counts import Period
from hazprobe.processes.eruptions.models.requests import FitRequest
from hazprobe.processes.eruptions.models.results import DataTotals
from hazprobe.schemas.results import Notice, WarningCode


def data_totals(counts: Counts) -> DataTotals:
    return DataTotals(
        volcanoes=int(counts.volcanoes.sum()),
        quiet_volcanoes=int(counts.volcanoes[counts.totals == 0].sum()),
        # Python's integers, because these products can overflow numpy's.
        eruptions=(counts.volcanoes.astype(object) @ counts.eruptions).tolist(),
    )


def unmatched_terms(request: FitRequest) -> list[str]:
    return request.report_on.unmatched(request.counts) if request.report_on else []


def bound_warnings(
    posterior: Posterior,
    periods: Sequence[Period],
    group_names: Sequence[str],
    *,
    decides_total: bool = False,
) -> list[Notice]:
    priors = posterior.priors
    parameters = [
        ("active_share", priors.active_share, posterior.active_share, True),
        ("mean_rate", priors.mean_rate, posterior.mean_rate, False),
        ("rate_cv", priors.rate_cv, posterior.rate_cv, False),
    ]
    for group, margins in zip(group_names or [""], posterior.recording, strict=True):
        for period, prior, margin in zip(periods, priors.recording, margins, strict=True):
            parameters.append((f"recording in {period.label}{group and f' ({group})'}", prior, margin, True))
    pressed = [
        f"{name} at {bound:g}"
        for name, prior, margin, is_probability in parameters
        for bound in pressed_bounds(prior, margin, is_probability=is_probability)
    ]
    sentences = []
    if decides_total:
        sentences.append(
            "A bound of mean_rate decides the total rate, medians and intervals included. "
            "Read forecast.rate_at_most, which no prior decides."
        )
    elif upper_bound_decides_mean(priors.mean_rate, posterior.mean_rate):
        sentences.append(
            f"The upper bound of mean_rate, {priors.mean_rate.high:g}, decides its posterior mean and that "
            "of a new volcano's rate, through a far tail that the data cannot rule out. Read the medians "
            "and intervals, or lower that bound to what you believe."
        )
    if pressed:
        sentences.append(
            f"The posterior piles up against the bounds of its priors: {', '.join(pressed)}. "
            "There the prior decides, not the data. Widen it, unless you are sure of the bound."
        )
    return [Notice(code=WarningCode.PRIOR_BOUND, message=" ".join(sentences))] if sentences else []
