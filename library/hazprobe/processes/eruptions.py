"""The processes on eruptions."""

from dataclasses import replace

from hazprobe.analyses.eruptions import (
    dated_fit,
    eruption_outlook,
    forecast_test,
    frequency_magnitude,
    kept_fit,
    model_check,
    posterior,
    verification,
)
from hazprobe.analyses.eruptions.count_job import check_job, count_job
from hazprobe.analyses.eruptions.dated_job import dated_job
from hazprobe.inputs.eruptions.count_requests import (
    ForecastTestRequest,
    ModelCheckRequest,
    PosteriorRequest,
    VerificationRequest,
)
from hazprobe.inputs.eruptions.dated_requests import EruptionOutlookRequest, FrequencyMagnitudeRequest
from hazprobe.io.eruptions.sources import data_for_counts, data_for_dates
from hazprobe.processes import examples
from hazprobe.processes.definition import FilePart, Process, Reuse
from hazprobe.processes.eruption_files import check_catalogue, check_counts
from hazprobe.reports.eruptions.eruption_outlook import page as eruption_outlook_page
from hazprobe.reports.eruptions.forecast_test import page as forecast_test_page
from hazprobe.reports.eruptions.frequency_magnitude import page as frequency_magnitude_page
from hazprobe.reports.eruptions.model_check import page as model_check_page
from hazprobe.reports.eruptions.posterior import page as posterior_page
from hazprobe.reports.eruptions.verification import page as verification_page
from hazprobe.results.eruptions.eruption_outlook import EruptionOutlookResult
from hazprobe.results.eruptions.forecast_test import ForecastTestResult
from hazprobe.results.eruptions.frequency_magnitude import FrequencyMagnitudeResult
from hazprobe.results.eruptions.model_check import ModelCheckResult
from hazprobe.results.eruptions.posterior import PosteriorResult
from hazprobe.results.eruptions.verification import VerificationResult

_ERUPTIONS = FilePart("A catalogue of eruptions.", check=check_catalogue, columns="catalogue.columns")
_CATALOGUE_FILES = {
    "eruptions": _ERUPTIONS,
    "volcanoes": replace(_ERUPTIONS, description="The catalogue's list of volcanoes, quiet ones included."),
}
_COUNT_FILES = {
    "counts": FilePart(
        "Counts: a row a volcano, a table of frequencies, or a two-way table.", check=check_counts
    ),
    **_CATALOGUE_FILES,
    "eruptions": replace(_ERUPTIONS, description="A catalogue of eruptions, in place of counts."),
}

POSTERIOR = Process(
    id="posterior",
    title="Eruption rates",
    question="How often does each volcano erupt, and how complete is the record?",
    description="The posterior of Rougier, Sparks and Cashman: how many volcanoes are active, how their "
    "rates vary, how complete the record is, and each volcano's chance of erupting. "
    "A dated catalogue is better served by eruption-outlook and frequency-magnitude.",
    example=examples.TABLE_1,
    file_parts=_COUNT_FILES,
    request_model=PosteriorRequest,
    job_model=posterior.PosteriorJob,
    part_model=posterior.PosteriorPart,
    result_model=PosteriorResult,
    read=data_for_counts,
    start=count_job,
    plan=posterior.plan,
    compute=posterior.compute,
    merge=posterior.merge,
    page=posterior_page,
)

VERIFICATION = Process(
    id="verification",
    title="Verification of the posterior",
    question="Is the posterior computed rightly for my priors and design?",
    description="Draw parameters from your priors, simulate your design, fit, and test whether the "
    "posteriors are calibrated, as Rougier, Sparks and Cashman do in their section 3.",
    example=examples.VERIFICATION,
    file_parts=_COUNT_FILES,
    request_model=VerificationRequest,
    job_model=verification.VerificationJob,
    part_model=verification.VerificationPart,
    result_model=VerificationResult,
    read=data_for_counts,
    start=count_job,
    plan=verification.plan,
    estimate=verification.estimate,
    compute=verification.compute,
    merge=verification.merge,
    page=verification_page,
)

MODEL_CHECK = Process(
    id="model-check",
    title="Model check",
    question="Do data from the fitted eruption model look like mine?",
    description="The Turing test of Rougier, Sparks and Cashman: the most active volcano in a line-up "
    "with those of data simulated from the fitted model, and numeric checks beside it.",
    example=examples.MODEL_CHECK,
    file_parts=_COUNT_FILES,
    request_model=ModelCheckRequest,
    job_model=model_check.ModelCheckJob,
    part_model=model_check.ModelCheckPart,
    result_model=ModelCheckResult,
    read=data_for_counts,
    start=check_job,
    plan=model_check.plan,
    estimate=model_check.estimate,
    compute=model_check.compute,
    merge=model_check.merge,
    page=model_check_page,
)

FORECAST_TEST = Process(
    id="forecast-test",
    title="Forecast test",
    question="Did later years go as forecast?",
    description="Fit the eruption model, then test it on a later window: the total, the eruptions at "
    "quiet volcanoes, and whether its ranking beat equal rates. The example's later decade is"
    " made up.",
    example=examples.FORECAST_TEST,
    file_parts=_COUNT_FILES,
    request_model=ForecastTestRequest,
    job_model=forecast_test.ForecastTestJob,
    part_model=forecast_test.ForecastTestPart,
    result_model=ForecastTestResult,
    read=data_for_counts,
    start=check_job,
    plan=forecast_test.plan,
    compute=forecast_test.compute,
    merge=forecast_test.merge,
    page=forecast_test_page,
)

FREQUENCY_MAGNITUDE = Process(
    id="frequency-magnitude",
    title="Frequency and magnitude",
    question="How often does each size of eruption happen?",
    description="How often each size of eruption happens in the long run, at each volcano and in total. "
    "It is a view of the same fit as the outlook, and gives the same chances. The example is made up.",
    example=examples.FREQUENCY_MAGNITUDE,
    file_parts=_CATALOGUE_FILES,
    request_model=FrequencyMagnitudeRequest,
    job_model=frequency_magnitude.SizesJob,
    part_model=dated_fit.DatedPart,
    result_model=FrequencyMagnitudeResult,
    read=data_for_dates,
    start=dated_job,
    plan=dated_fit.plan,
    estimate=dated_fit.estimate,
    compute=dated_fit.compute,
    merge=frequency_magnitude.merge,
    page=frequency_magnitude_page,
    reuse=Reuse(kept_fit.key, kept_fit.given),
)

ERUPTION_OUTLOOK = Process(
    id="eruption-outlook",
    title="Eruption outlook",
    question="Which volcanoes will erupt in the coming years?",
    description="Each volcano's chance of erupting in the coming years, at every size, from a model in which "
    "rates drift. It rests on the dates and sizes of past eruptions, and knows nothing of present unrest. "
    "The example is made up.",
    example=examples.ERUPTION_OUTLOOK,
    file_parts=_CATALOGUE_FILES,
    request_model=EruptionOutlookRequest,
    job_model=eruption_outlook.OutlookJob,
    part_model=dated_fit.DatedPart,
    result_model=EruptionOutlookResult,
    read=data_for_dates,
    start=dated_job,
    plan=dated_fit.plan,
    estimate=dated_fit.estimate,
    compute=dated_fit.compute,
    merge=eruption_outlook.merge,
    page=eruption_outlook_page,
    reuse=Reuse(kept_fit.key, kept_fit.given),
)
