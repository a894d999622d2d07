"""Upgrades that add what results of earlier stored formats lack. Every stored value stays as it was."""

import re
from dataclasses import asdict
from typing import Any

from hazprobe.ontology.experiment import decisions
from hazprobe.significance.verdict import decide, rejects

FORMAT_1_ALLOWANCES = {"correlation_km": 0, "site_scatter": 0}
"""Format 1 allowed for neither shared earthquakes nor site scatter."""


def upgrade_verification(result: dict[str, Any]) -> None:
    checks, significance = result["checks"], result["settings"]["significance"]
    for quantity in result["quantities"]:
        smallest = min(quantity["ks_p_value"], quantity["cook_p_value"], quantity["band"]["p_value"])
        quantity["decision"] = asdict(decide(smallest, checks, significance))
    for coverage in result["coverage"]:
        coverage["decision"] = asdict(decide(coverage["p_value"], checks, significance))


def upgrade_model_check(result: dict[str, Any]) -> None:
    checks, significance = result["checks"], result["settings"]["significance"]
    for check in checks:
        check["decision"] = asdict(decide(check["tails"]["p_value"], len(checks), significance))


def upgrade_forecast_test(result: dict[str, Any]) -> None:
    """Format 1 always counted two tests, even with no quiet volcano."""
    for test in (result["total"], result["quiet"]):
        test["decision"] = asdict(decide(test["tails"]["p_value"], 2, result["settings"]["significance"]))


def upgrade_ontological_test(result: dict[str, Any]) -> None:
    settings = result["settings"] = FORMAT_1_ALLOWANCES | result["settings"]

    def rejected(p_value: float | None) -> bool | None:
        return None if p_value is None else rejects(p_value, settings["significance"])

    kinds = result["tests"], result["pooled"] or []
    rows, totals = ([test["p_value"] for test in kind] for kind in kinds)
    law = "discrete" if settings["extension"] == "discrete" else "prior_predictive"
    decided = decisions(rows, totals, settings["significance"])
    for test, decision in zip(kinds[0] + kinds[1], decided, strict=True):
        test |= {"decision": asdict(decision), "tested": test["partial_posterior"] or test[law]}
    for name in ("mean_hazard", "other_extension"):
        result[f"{name}_rejected"] = rejected(result[f"{name}_p_value"])
    if combined := result["combined"]:
        combined["homogeneity_rejected"] = rejected(combined["homogeneity_p_value"])


FROM_FORMAT_1 = {
    "VerificationResult": upgrade_verification,
    "ModelCheckResult": upgrade_model_check,
    "ForecastTestResult": upgrade_forecast_test,
    "OntologicalResult": upgrade_ontological_test,
}


def finding_of_format_2(result: dict[str, Any], longest_headline: int) -> dict[str, Any]:
    """Formats 1 and 2 kept only the joined summary, so its headline and its warnings are cut from it.

    >>> old = {"summary": "Mt. St. Helens has 0.5 a year. Etna has more."}
    >>> finding_of_format_2(old, 240)["sentences"]
    ['Mt. St. Helens has 0.5 a year.', 'Etna has more.']
    """
    summary: str = result.get("summary", "")
    warnings: list[str] = []
    for warning in reversed(result.get("warnings", [])):
        if summary.endswith(ending := f" {warning['message']}"):
            summary, warnings = summary.removesuffix(ending), [warning["message"], *warnings]
    headline = re.split(r"(?<=\.)(?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.) ", summary)[0]
    if len(headline) > longest_headline:
        start = headline[:longest_headline]
        headline = start[: start.rfind("; ") + 1] or start.rpartition(" ")[0]
    rest = summary.removeprefix(headline).removeprefix(" ")
    return {"headline": headline, "sentences": list(filter(None, [headline, rest, *warnings]))}
