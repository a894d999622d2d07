"""What every significance test reports, whatever it tests."""

from typing import Self

from hazprobe.schema import Model
from hazprobe.significance import power, tails, verdict


class Tails(Model):
    at_least: float
    """The chance of the observed count or more."""
    at_most: float
    """The chance of the observed count or fewer."""
    p_value: float
    """The tail that `alternative` names; two-sided, twice the smaller one, at most 1."""

    @classmethod
    def of(cls, found: tails.Tails, alternative: tails.Alternative) -> Self:
        return cls(at_least=found.at_least, at_most=found.at_most, p_value=found.p_value(alternative))

    @property
    def is_high(self) -> bool:
        """Whether the observation lies in the upper tail."""
        return self.at_least < self.at_most


class Decision(Model):
    """One test's contribution to the verdict. The result's own `p_value` is the smallest of these."""

    p_value: float
    """The P value adjusted for all the other tests. Compare it directly with `significance`."""
    rejected: bool

    @classmethod
    def of(cls, found: verdict.Decision) -> Self:
        return cls(p_value=found.p_value, rejected=found.rejected)

    def cells(self) -> dict[str, float | bool]:
        """Return the columns of a table whose own `p_value` is that of the test alone."""
        return {"decision_p_value": self.p_value, "rejected": self.rejected}


class Power(Model):
    """The multiples of the expected rate that the test would detect four times in five, or null for none."""

    factor_above: float | None
    """A true rate of at least this many times the expected one is detected. It is 1 or more, or null."""
    factor_below: float | None
    """A true rate of at most this fraction of the expected one is detected. It is 1 or less, or null."""

    @classmethod
    def of(cls, found: power.Power) -> Self:
        return cls(factor_above=found.factor_above, factor_below=found.factor_below)
