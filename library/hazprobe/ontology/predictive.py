"""One test: a count against the prior, posterior and partial posterior predictive laws [MJ14, Discussion].

Calibration records that share the tested site and level update the extension in closed form: a Beta becomes
(α + k, β + N − k), and a Gamma (α + k, β + N). Any others reweight the branches, and the extension is fitted
again.
"""

import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Literal

import numpy as np

from hazprobe.arrays import Floats
from hazprobe.errors import InputError
from hazprobe.ontology.bias import bias_interval
from hazprobe.ontology.ensemble import Branches, BranchTotal, RateMixture, Record, log_scores, updated_weights
from hazprobe.ontology.extension import BetaExperts, CertainRate, Extended, extend
from hazprobe.ontology.laws import Counting, known_rate_tails, mixed, rate_tails, yearly_means
from hazprobe.ontology.overdispersed import OverdispersedTotal, Sharing
from hazprobe.significance.power import Power, power_of
from hazprobe.significance.tails import Alternative, CountLaw, Tails

Ensemble = Branches | BetaExperts
Extension = Literal["both", "beta", "discrete"]


@dataclass(frozen=True, kw_only=True)
class Options:
    counting: Counting = "years"
    extension: Extension = "both"
    alternative: Alternative = "two-sided"
    significance: float = 0.05


@dataclass(frozen=True)
class Update:
    """What calibration records do to the experts' distribution."""

    weights: Floats | None
    """The updated branch weights, or None without branches."""
    conjugate: tuple[float, float] | None
    """The calibration's exceedances and years, if its records and the tested ones all share one φ."""


@dataclass(frozen=True)
class Calibration:
    """Records that update the experts' distribution and are not tested [MJ14, item iii]."""

    tempered: Update
    """The update that allows for site scatter, and divides the log-likelihood by the dispersion."""
    independent: Update
    """The update that takes the stations as independent, as the paper does."""
    if_higher: "Calibration | None" = None
    """The same with every uncertain degree taken as the higher, if there are any."""

    @classmethod
    def of(
        cls,
        ensemble: Ensemble,
        records: Sequence[Record],
        tested: Sequence[Record],
        counting: Counting,
        dispersion: float = 1,
    ) -> "Calibration":
        total, one_target = _total(records), len({record.target for record in [*records, *tested]}) == 1

        def update(branches: Branches | None, divisor: float) -> Update:
            weights = None
            if branches:
                weights = updated_weights(branches.weights, log_scores(branches, records, counting) / divisor)
                if weights is None:
                    raise InputError.at(
                        "calibration",
                        "no branch allows what the calibration rows saw, so they cannot update the ensemble; "
                        "test them instead",
                    )
            one_rate = one_target and not (branches and branches.scatter)
            return Update(weights, (total.exceedances / divisor, total.years / divisor) if one_rate else None)

        higher = [replace(each, exceedances=each.exceedances + each.doubtful, doubtful=0) for each in records]
        if_higher = cls.of(ensemble, higher, tested, counting, dispersion) if total.doubtful else None
        if isinstance(ensemble, Branches):
            return cls(update(ensemble, dispersion), update(ensemble.without_scatter(), 1), if_higher)
        return cls(update(None, dispersion), update(None, 1), if_higher)


@dataclass(frozen=True)
class _Laws:
    """The laws that must all reject a count, under each extension."""

    beta: list[CountLaw]
    discrete: list[CountLaw]
    nature: Callable[[int, float], Tails]
    """The tails at a count, if the true rate is a multiple of the mean hazard's."""
    for_searches: list[CountLaw] | None = None
    """Faster laws that replace `discrete` in searches over counts."""

    def of(self, extension: Extension, *, searching: bool = False) -> list[CountLaw]:
        discrete = self.for_searches if searching and self.for_searches else self.discrete
        return {"beta": self.beta, "discrete": discrete or self.beta, "both": self.beta + discrete}[extension]

    def widest(self, extension: Extension) -> CountLaw:
        """The widest tails of the laws that must all reject, for searches over counts."""
        laws = self.of(extension, searching=True)

        def tails(count: int) -> Tails:
            found = [law(count) for law in laws]
            return Tails(max(each.at_least for each in found), max(each.at_most for each in found))

        return laws[0] if len(laws) == 1 else tails


class Prediction:
    """What an ensemble predicts for the total count of some records."""

    def __init__(
        self,
        ensemble: Ensemble,
        records: Sequence[Record],
        options: Options,
        calibration: Calibration | None = None,
        sharing: Sharing | None = None,
    ) -> None:
        self.ensemble, self._records, self._options = ensemble, records, options
        self._calibration, self._sharing = calibration, sharing
        self._tempered = calibration.tempered if calibration else None
        self.total = _total(records)
        self.experts: Extended
        if isinstance(ensemble, Branches):
            self.branches: BranchTotal | None = BranchTotal(ensemble, records, options.counting)
            self.experts = extend(self.branches.rates, ensemble.weights, options.counting)
        elif options.extension == "discrete":
            raise ValueError("a Beta has no branches")
        else:
            self.branches = None
            self.experts = ensemble if options.counting == "years" else ensemble.on_rates()

    @property
    def expected(self) -> float:
        return self.total.years * self.experts.mean

    @cached_property
    def prior_law(self) -> CountLaw:
        """The law of the count under the extended experts' distribution [MJ14, eq. 4]."""
        return self.experts.law(self.total.years)

    def mean_hazard_law(self, count: int, factor: float = 1) -> Tails:
        """The tails at `count` if the rate is `factor` times the mean hazard's [MJ14, eq. 3]."""
        return known_rate_tails(count, self.total.years, factor * self.experts.rate, self._options.counting)

    def at_observed(self, law: CountLaw) -> Tails:
        """Return the observed count's tails. An uncertain count stands out only if both its ends do."""
        lowest, doubtful = law(self.total.exceedances), self.total.doubtful
        return Tails(lowest.at_least, law(self.total.exceedances + doubtful).at_most) if doubtful else lowest

    def discrete(self) -> Tails | None:
        """Return the observed count's tails under the discrete branches, with independent stations."""
        if isinstance(self.ensemble, Branches) and self.branches:
            return self.at_observed(partial(self.branches.tails, weights=self.ensemble.weights))
        return None

    def fields(self) -> Tails | None:
        """Return the observed count's tails under the branches' ground-motion fields."""
        if isinstance(self.ensemble, Branches) and self._sharing and self._sharing.fields:
            return self._sharing.fields.law(self.ensemble.weights)(self.total.exceedances)
        return None

    def posterior_predictive(self) -> Tails:
        """Return the observed count's tails after updating the paper's law with that very count."""
        count, years = self.total.exceedances, self.total.years
        if isinstance(self.ensemble, Branches) and self.branches and self._options.extension == "discrete":
            prior, plain = self.ensemble.weights, self.ensemble.without_scatter()
            after = updated_weights(prior, log_scores(plain, self._records, self._options.counting))
            return self.branches.tails(count, prior if after is None else after)
        return self.experts.updated(count, years).law(years)(count)

    def tested(self, extension: Extension) -> Tails:
        """Return the observed count's tails with every allowance, under the law that finds it likeliest."""
        found = self._likeliest(self._laws.of(extension))
        if not (self._calibration and (higher := self._calibration.if_higher)):
            return found
        other = Prediction(self.ensemble, self._records, self._options, higher, self._sharing).tested(
            extension
        )
        return Tails(max(found.at_least, other.at_least), max(found.at_most, other.at_most))

    def as_in_the_paper(self, extension: Extension) -> Tails:
        """Return the tails of `tested`, but for independent stations of known amplification."""
        return self._likeliest(
            self._independent_laws(self._calibration.independent if self._calibration else None).of(extension)
        )

    @cached_property
    def deciding_law(self) -> CountLaw:
        return self._laws.widest(self._options.extension)

    @property
    def scored_law(self) -> CountLaw:
        """The law that scores one record: the mixture under site scatter, or else the extension's."""
        return self._laws.of("discrete" if self._options.extension == "discrete" else "beta")[-1]

    def power(self, significance: float) -> Power:
        side = self._options.alternative
        level = significance / 2 if side == "two-sided" else significance
        return Power(
            self._detected_factor("greater", level) if side != "less" else None,
            self._detected_factor("less", level) if side != "greater" else None,
        )

    def bias_interval(self) -> tuple[float, float]:
        """The interval of nature's expected count over `expected`, which must not be 0."""
        count, years, counting = self.total.exceedances, self.total.years, self._options.counting
        ensemble, sharing = self.ensemble, self._sharing

        def tails(count: int, factor: float) -> Tails:
            if isinstance(ensemble, Branches) and (sharing or ensemble.scatter):
                return self._network_total.at_bias(count, factor, ensemble.weights, sharing or Sharing())
            mean = factor * self.experts.mean
            rate = mean if counting == "events" else -math.log1p(-min(mean, 1 - 1e-16))
            return known_rate_tails(count, years, rate, counting)

        def tails_at(factor: float) -> Tails:
            return self.at_observed(partial(tails, factor=factor))

        low, high = bias_interval(tails_at, count, self.expected, self._options.significance)
        most = years / self.expected if counting == "years" else sys.float_info.max
        return low, min(high or most, most)

    def expected_quantiles(self, levels: tuple[float, float]) -> tuple[float, float]:
        """Return two quantiles of the count that the experts expect."""
        if isinstance(self.ensemble, Branches) and self.branches:
            means = yearly_means(self.branches.rates, self._options.counting)
            found = np.quantile(means, levels, weights=self.ensemble.weights, method="inverted_cdf")
        else:
            assert not isinstance(self.experts, CertainRate)
            found = self.experts.quantiles(np.array(levels))
        low, high = (self.total.years * found).tolist()
        return low, high

    def _detected_factor(self, side: Alternative, level: float) -> float | None:
        """A series at another rate would show another dispersion, so a factor must hold at its own."""

        def under(laws: _Laws) -> float | None:
            null = laws.widest(self._options.extension)
            found = power_of(null, laws.nature, expected=self.expected, alternative=side, significance=level)
            return found.factor_above or found.factor_below

        factor, sharing, reached = under(self._laws), self._sharing or Sharing(), 1.0
        for depth, dispersion in sharing.deeper:
            if factor is not None and reached < max(factor, 1 / factor) <= depth:
                factor, reached = under(self._network_laws(sharing.at_dispersion(dispersion))), depth
        return factor

    def _likeliest(self, laws: Sequence[CountLaw]) -> Tails:
        found = map(self.at_observed, laws)
        return max(found, key=lambda tails: tails.p_value(self._options.alternative))

    def _independent_laws(self, update: Update | None) -> _Laws:
        counting = self._options.counting
        if update and update.conjugate:
            extended = self.experts.updated(*update.conjugate).law(self.total.years)
        elif update and self.branches and update.weights is not None:
            extended = extend(self.branches.rates, update.weights, counting).law(self.total.years)
        else:
            extended = self.prior_law
        if not self.branches:
            return _Laws([extended], [], self.mean_hazard_law)
        weights = self._weights(update)
        search = cache(partial(self.branches.search_law, weights))
        return _Laws(
            [extended],
            [partial(self.branches.tails, weights=weights)],
            self.mean_hazard_law,
            [lambda count: search()(count)],
        )

    @cached_property
    def _laws(self) -> _Laws:
        branches, update = self.ensemble, self._tempered
        if not isinstance(branches, Branches):
            return self._independent_laws(update)
        one_rate = len({(record.station, record.target) for record in self._records}) == 1
        if self._sharing or (branches.scatter and not one_rate):
            return self._network_laws(self._sharing or Sharing())
        if branches.scatter:
            return self._station_laws(branches, self._weights(update))
        return self._independent_laws(update)

    def _station_laws(self, branches: Branches, weights: Floats) -> _Laws:
        """A Beta refitted to the scattered rates is too narrow, so the mixture must reject too."""
        rates, years, counting = (
            branches.node_rates(self.total.target),
            self.total.years,
            self._options.counting,
        )
        nodes, mean_rates = branches.node_weights, rates @ branches.weights
        mixture = RateMixture.thinned(rates.ravel(), np.outer(nodes, weights).ravel(), years, counting)
        extended = extend(mixture.rates, mixture.weights, counting).law(years)
        return _Laws(
            [extended, mixture.law],
            [mixture.law],
            lambda count, factor: mixed(rate_tails(count, years, factor * mean_rates, counting), nodes),
        )

    @cached_property
    def _network_total(self) -> OverdispersedTotal:
        assert isinstance(self.ensemble, Branches)
        return OverdispersedTotal(self.ensemble, self._records, self._options.counting)

    def _network_laws(self, sharing: Sharing) -> _Laws:
        """Fields are exact for a branch, but know neither site scatter nor what lies between branches."""
        assert isinstance(self.ensemble, Branches)
        total, weights = self._network_total, self._weights(self._tempered)
        exact = [sharing.fields.law(weights)] if sharing.fields else []
        discrete = [total.discrete_law(weights, sharing)] if self.ensemble.scatter or not exact else []
        return _Laws(
            [total.extended_law(weights, sharing), *exact],
            discrete + exact,
            partial(total.at_multiple, sharing=sharing),
        )

    def _weights(self, update: Update | None) -> Floats:
        assert isinstance(self.ensemble, Branches)
        return self.ensemble.weights if update is None or update.weights is None else update.weights


def _total(records: Sequence[Record]) -> Record:
    return Record(
        sum(record.exceedances for record in records),
        sum(record.years for record in records),
        records[0].target,
        doubtful=sum(record.doubtful for record in records),
    )
