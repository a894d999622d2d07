"""The verdict in plain sentences, and what a reader should know before trusting it."""

from collections.abc import Iterator
from dataclasses import dataclass

from hazprobe.findings.hazard.levels import (
    bias_sentences,
    exceeding,
    intake_sentences,
    interval_sentence,
    omissions,
)
from hazprobe.findings.hazard.readings import reading_sentences
from hazprobe.notices import Notice, WarningCode
from hazprobe.ontology.predictive import Options
from hazprobe.ontology.sharing import NO_LIMIT_KM
from hazprobe.results.hazard.ontological_test import CountTest, OntologicalResult, RowExchangeability, RowTest
from hazprobe.results.topics import Detail, Sentence
from hazprobe.significance.power import Power
from hazprobe.wording import counted, exact, listed, p_statement

_SMALLEST_SHOWN = 1e-4
_NO_SPREAD = "The ensemble has no spread here, so the test allows for no uncertainty in the hazard."
_OTHER_READING = {"beta": "as they are", "discrete": "as a smooth distribution", "both": "in one way alone"}
_ONE_SIDED = {
    "greater": "The test looked only for too many exceedances: too few would pass.",
    "less": "The test looked only for too few exceedances: too many would pass.",
}


def with_finding(
    result: OntologicalResult, options: Options, power: Power, *, one_station: bool
) -> OntologicalResult:
    """The warnings bear on the verdict, so the summary ends with them."""
    findings = _Findings(result, options, power, one_station)
    notices = list(findings.notices())
    result.warnings += notices
    return result.stating([*findings.verdict(), *(notice.message for notice in notices)])


def least_likely_total(total: CountTest) -> tuple[float, float]:
    """Return a sort key. With looks, a test's decision may be from an earlier year than its own P value."""
    return total.decision.p_value, total.p_value


def least_likely_first(row: RowTest) -> tuple[float, float, str, float, float, str]:
    """Return a sort key that does not depend on the order of the rows."""
    return *least_likely_total(row), row.site or "", row.lon or 0, row.lat or 0, row.stratum or ""


def _name(row: RowTest | RowExchangeability, index: int) -> str:
    names = [f"{what} {name}" for what, name in (("site", row.site), ("stratum", row.stratum)) if name]
    return ", ".join(names) or f"row {index + 1}"


@dataclass(frozen=True)
class _Findings:
    result: OntologicalResult
    options: Options
    power: Power
    one_station: bool

    def verdict(self) -> Iterator[Sentence]:
        result = self.result
        yield " ".join(filter(None, [self._outcome(), omissions(result)]))
        yield from self._looks()
        yield from self._evidence()
        yield from bias_sentences(result, result.by_level)
        yield from interval_sentence(result.by_level)
        yield from reading_sentences(result)
        yield from self._allowances()
        yield from intake_sentences(result)
        yield from self._basis()
        if result.rejected:
            yield from self._unseen_events()
            return
        if self.options.alternative in _ONE_SIDED:
            yield _ONE_SIDED[self.options.alternative]
        sides = ((self.power.factor_above, "at least"), (self.power.factor_below, "at most"))
        if multiples := " or ".join(f"{side} {exact(factor, 3)}" for factor, side in sides if factor):
            yield (
                f"A true rate of {multiples} times the mean hazard's{self._uncalibrated} would be detected "
                "four times in five."
            )
        if self._shares_by_estimate and not result.exchangeability:
            km = result.asked.correlation_km or 0
            reach = "the whole network" if km >= NO_LIMIT_KM else f"{exact(km)} km"
            yield Detail(
                "power",
                f"Counts cannot show how events were shared, so the test takes them to reach {reach}, which "
                "costs power, above all against too high a model. A series wins it back, best at three "
                "thresholds, and so does a shorter correlation_km, if you know that it holds.",
            )
        elif (
            self._shares_by_estimate and len(result.pooled or []) == 1 and result.asked.threshold is not None
        ):
            yield Detail(
                "power",
                "A series is stronger at three thresholds, if they are chosen before the records are seen.",
            )

    def _outcome(self) -> str:
        result, when = self.result, ""
        verb = "reject" if result.rejected else "do not reject"
        subject = "the calibrated ensemble" if result.calibration else "the ensemble"
        if looks := result.looks:
            when = (
                f" at the look after {looks.first_rejected}"
                if result.rejected
                else f" up to {looks.years[-1].year}"
            )
        p, significance = self._p(result.p_value), exact(self.options.significance)
        return f"The observations {verb} {subject}{when} ({p}, significance {significance})."

    def _looks(self) -> Iterator[Sentence]:
        if looks := self.result.looks:
            yield Detail("looks", f"P allows for a look after each year from {looks.first} to {looks.last}.")
            if (year := looks.first_rejected) is not None:
                amount = "many" if looks.too_many else "few"
                yield f"By {year} there were too {amount} exceedances, and that rejection stands."
            elif looks.single_look.rejected and not self._outlasts_the_looks:
                yield (
                    f"A single test of these records would reject ({self._p(looks.single_look.p_value)}), "
                    "but tests that are repeated at that strictness reject a right model too often."
                )
            if self._outlasts_the_looks:
                yield f"The counts that follow include the years after {looks.last}, which no look tested."
            elif year is not None and year < looks.years[-1].year:
                yield "The counts that follow are of all the years, and each P is the smallest of any look."

    @property
    def _outlasts_the_looks(self) -> bool:
        looks, network = self.result.looks, self.result.network
        return bool(looks and network and network.by_year and network.by_year[-1].year > looks.last)

    @property
    def _rejected_at_one_look(self) -> bool:
        """The other verdicts are of one look, and so they are compared with this."""
        return (self.result.looks.single_look if self.result.looks else self.result).rejected

    def _basis(self) -> Iterator[Sentence]:
        result = self.result
        if result.basis == "statistics":
            yield Detail("method", "The test worked from the model's published mean and spread.")
        elif result.bare_mean:
            verb = "is" if result.bare_mean.rejected else "is not"
            spread = exact(100 * (result.asked.ensemble.assumed_cv or 0))
            yield (
                f"Only the model's mean was given, so the test assumes that the hazard is uncertain "
                f"by {spread}% about it (assumed_cv). Taken as exact, the mean {verb} rejected "
                f"({self._p(result.bare_mean.p_value)})."
            )
        elif result.basis == "mean":
            yield (
                "Only the model's mean was given, so the test takes it to claim that the hazard is known "
                "exactly. A rejection says nothing of a spread that was never published."
            )
        elif all(test.experts.family == "point" for test in result.tests):
            yield _NO_SPREAD

    def _unseen_events(self) -> Iterator[str]:
        totals = self.result.pooled or []
        too_few = any(total.decision.rejected and not total.tested.is_high for total in totals)
        if too_few and self._shares_by_estimate and self.result.exchangeability:
            has_fields = self.result.profile.is_shaking
            yield (
                "A series cannot show a kind of event that did not happen. If much of the model's hazard "
                "comes from rare events that reach the whole network, test "
                f"{'with fields, or ' * has_fields}with a long correlation_km."
            )

    @property
    def _shares_by_estimate(self) -> bool:
        """Whether a total allows for shared events, and has no fields to tell how they are shared."""
        if self.one_station or self.result.asked.correlation_km == 0:
            return False
        return any(not total.fields for total in self.result.pooled or [])

    def notices(self) -> Iterator[Notice]:
        result, options = self.result, self.options
        rejected, once = self._rejected_at_one_look, " at a single look" * bool(result.looks)
        other_way = f"would {'not ' * rejected}be rejected{once}"
        sides = ["higher"] * self.power.misses_tenfold_above(options.alternative)
        sides += ["lower"] * self.power.misses_tenfold_below(options.alternative)
        if sides and not result.rejected:
            yield Notice(
                code=WarningCode.LOW_POWER,
                message=f"Passing means little: a true rate ten times {' or '.join(sides)} than the mean "
                "hazard's could well have passed too.",
            )
        bare_mean_rejected = result.bare_mean and result.bare_mean.rejected
        if result.mean_hazard_rejected not in (rejected, bare_mean_rejected):
            yield Notice(
                code=WarningCode.MEAN_HAZARD_DISAGREES,
                message=f"The mean hazard alone {other_way}, but that test leaves out the ensemble's own "
                "uncertainty, and all else that the verdict allows for.",
            )
        if result.other_extension_rejected not in (None, rejected):
            reading = f"the branches are read: taken {_OTHER_READING[options.extension]}, they"
            if not result.has_branches:
                reading = "the model's spread is read: with another shape, the model"
            yield Notice(
                code=WarningCode.EXTENSION_MATTERS, message=f"The verdict rests on how {reading} {other_way}."
            )
        others = result.intensity.other_conversions if result.intensity else []
        if differing := [other.name for other in others if other.decision.rejected != rejected]:
            yield Notice(
                code=WarningCode.CONVERSION_MATTERS,
                message=f"The verdict rests on the conversion to intensity. The ensemble {other_way} under "
                f"each of these: {'; '.join(differing)}.",
            )
        if (checks := result.exchangeability) and checks.rejected:
            _, index, sign = min(
                (tails.p_value, index, sign)
                for index, row in enumerate(checks.rows)
                for tails, sign in ((row.trend, "a trend"), (row.serial_dependence, "serial dependence"))
            )
            yield Notice(
                code=WarningCode.NOT_EXCHANGEABLE,
                message=f"The test assumes that the order of the years does not matter, but the series shows "
                f"{sign} at {_name(checks.rows[index], index)}: look for "
                f"{result.profile.unlike_years} or a missing stratum.",
            )

    def _evidence(self) -> Iterator[Sentence]:
        result = self.result
        index, row = min(enumerate(result.tests), key=lambda pair: least_likely_first(pair[1]))
        if not (result.pooled and result.combined):
            yield f"The record has {self._count(row)}."
            return
        total = min(result.pooled, key=least_likely_total)
        stations = {(test.site, test.lon, test.lat) for test in result.tests}
        noun = "station" if len(stations) == len(result.tests) else "row"
        whole = f"the {len(result.tests):,} {noun}s"
        if len(result.pooled) > 1 and len(total.rows) == len(stations) > 1:
            whole = f"the {len(stations):,} stations"
        elif len(total.rows) < len(result.tests):
            whole = f"{len(total.rows):,} of {whole}"
        count = self._count(total, "year" if self.one_station else "station-year")
        yield f"The total of {whole} has {count} ({self._p(total.decision.p_value)})."
        if (network := result.network) and network.earthquakes:
            those = (
                "Those exceedances" if len(result.pooled) == 1 else "The exceedances of the lowest threshold"
            )
            if result.by_level and result.by_level[network.level].imt != result.imt:
                those = f"The exceedances{exceeding(result, result.by_level[network.level])}"
            yield f"{those} come from {counted(network.earthquakes, result.profile.event)}."
        least_likely = (
            f"The least likely {noun}, {_name(row, index)}, has {self._count(row)} "
            f"({self._p(row.decision.p_value)})."
        )
        yield least_likely if row.decision.rejected else Detail("counts", least_likely)
        yield Detail("counts", "These P values allow for the number of tests.")
        if result.combined.homogeneity_rejected:
            yield "The strata do not share one rate."

    def _allowances(self) -> Iterator[Sentence]:
        result, asked = self.result, self.result.asked
        allowed, assumed = [], []
        if result.pooled and not self.one_station:
            total = min(result.pooled, key=lambda test: test.p_value)
            if total.fields or asked.correlation_km != 0:
                source = ", from the ground-motion fields" if total.fields else ""
                ratio = exact(total.dispersion, 2)
                allowed.append(
                    f"{self.result.profile.event}s that stations share{source} (a dispersion of {ratio})"
                )
            else:
                assumed.append("the pooled stations as independent")
        if scatter := asked.site_scatter:
            allowed.append(f"each station's unknown amplification (a site scatter of {exact(scatter)})")
        elif not self.one_station and self.result.profile.site_scatter:
            assumed.append("each station's amplification as known")
        stances = (("allows for", allowed), ("takes", assumed))
        if clauses := [f"{verb} {listed(words)}" for verb, words in stances if words]:
            said = f"The test {', and '.join(clauses)}."
            yield said if assumed else Detail("method", said)
        if result.looks:
            return
        if result.paper_rejected != result.rejected:
            verb = "rejects" if result.paper_rejected else "does not reject"
            yield f"The stricter verdict of Marzocchi and Jordan would differ: it {verb}."
        elif allowed:
            yield Detail("method", "The stricter verdict of Marzocchi and Jordan would be the same.")

    def _count(self, test: CountTest, year: str = "year") -> str:
        level = exceeding(self.result, test)
        years = f"{round(test.years, 2) or test.years:,.10g} {year}{'s' * (test.years != 1)}"
        if self.options.counting == "events":
            seen = f"{test.exceedances:,} exceedance{'s' * (test.exceedances != 1)}{level} in {years}"
        elif test.exceedances:
            seen = f"an exceedance{level} in {test.exceedances:,} of {years}"
        else:
            seen = f"no exceedance{level} in {years}"
        tiny = 0 < test.expected < _SMALLEST_SHOWN
        expected = (
            f"less than {exact(_SMALLEST_SHOWN, 3)}"
            if tiny
            else exact(test.expected, 3 if test.expected >= 1 else 2)
        )
        if (possible := test.possible_exceedances or 0) > test.exceedances:
            seen += f" ({possible:,} if every uncertain degree is the higher)"
        return f"{seen}, against {expected} expected{self._uncalibrated}"

    def _p(self, value: float) -> str:
        return p_statement(value, self.options.significance)

    @property
    def _uncalibrated(self) -> str:
        return " before calibration" * bool(self.result.calibration)
