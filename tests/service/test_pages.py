"""The pages, as HTTP: who gets them, what their forms send, and who may send one."""

import httpx
import pytest
from lxml import html

from hazprobe.processes.registry import PROCESSES
from tests.live.service import ROOT

BROWSER = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}
LISTS = {"eruptions": "made-up-eruptions.csv", "volcanoes": "made-up-volcanoes.csv"}
PERIODS = "1600-1799\r\n1800-2020:1\r\n"


def send(service, process, typed, files=None, headers=None, once="1"):
    parts = {name: (None, text) for name, text in typed.items()}
    parts |= {part: (name, (ROOT / "examples" / name).read_bytes()) for part, name in (files or {}).items()}
    headers = BROWSER | ({"Origin": service.url} if headers is None else headers)
    return service.http.post(f"/processes/{process}?once={once}", files=parts, headers=headers)


def job_of(answer):
    assert answer.status_code == 303, answer.text
    return answer.headers["location"].split("/")[2]


@pytest.mark.parametrize(
    ("accept", "query", "kind"),
    [
        ("", "", "json"),
        ("*/*", "", "json"),
        ("application/json", "", "json"),
        ("application/json, text/html", "", "json"),
        ("text/html;q=0.5, */*", "", "json"),
        ("text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2", "", "json"),
        ("text/html, nonsense", "", "json"),
        ("text/html", "", "html"),
        (BROWSER["Accept"], "", "html"),
        (BROWSER["Accept"], "?f=json", "json"),
        ("application/json", "?f=html", "html"),
    ],
)
def test_only_a_browser_gets_pages(service, accept, query, kind):
    for path in ("/", "/conformance", "/processes", "/processes/posterior", "/jobs", "/jobs/none", "/none"):
        answer = service.http.get(path + query, headers={"Accept": accept})
        assert answer.status_code == (404 if "none" in path else 200)
        assert kind in answer.headers["content-type"]
        assert answer.headers["vary"] == "Accept"


@pytest.mark.parametrize("path", ["/", "/processes", "/processes/posterior", "/jobs"])
def test_a_resource_and_its_page_link_to_each_other(service, path):
    resource = service.http.get(path).json()
    [link] = [link for link in resource["links"] if link["rel"] == "alternate"]
    page = service.http.get(link["href"])

    assert "default-src 'none'" in page.headers["content-security-policy"]
    [back] = html.fromstring(page.text).xpath("//a[@rel='alternate']/@href")
    assert service.http.get(path + back, headers=BROWSER).json().keys() == resource.keys()


@pytest.mark.parametrize("process", PROCESSES)
def test_a_form_has_a_labelled_empty_field_for_each_flag_and_part(service, process):
    page = html.fromstring(service.http.get(f"/processes/{process}", headers=BROWSER).text)
    [form], defined = page.forms, PROCESSES[process]

    assert set(form.fields) == {
        "inputs",
        *defined.file_parts,
        *(f"input-{flag.name}" for flag in defined.flags),
    }
    assert set(page.xpath("//label/@for")) == set(form.fields)
    assert not any(form.fields.values())


@pytest.mark.parametrize(("process", "default"), [("verification", "0.01"), ("model-check", "0.05")])
def test_a_field_shows_its_own_processs_default(service, process, default):
    page = html.fromstring(service.http.get(f"/processes/{process}", headers=BROWSER).text)
    assert f"Default: {default}." in page.get_element_by_id("input-significance-help").text_content()


def test_two_lists_need_no_json_and_a_form_sent_twice_makes_one_job(service):
    typed = {"input-period": PERIODS, "input-min-vei": " 4 ", "input-horizon": "", "inputs": " "}
    first, again = (job_of(send(service, "posterior", typed, LISTS)) for _ in range(2))
    changed = job_of(send(service, "posterior", typed | {"input-horizon": "20"}, LISTS))

    assert first == again != changed
    settings = service.result(first)["settings"]
    assert (settings["catalogue"]["min_vei"], settings["horizon_years"]) == (4, 10)
    assert [period["start"] for period in settings["periods"]] == [1600, 1800]


@pytest.mark.parametrize(
    ("typed", "files", "blamed"),
    [
        ({"input-horizon": '"><script>'}, LISTS, "input-horizon"),
        ({"input-horizon": "-1"}, LISTS, "input-horizon"),
        ({"input-period": "1800-1600"}, LISTS, "input-period"),
        ({"input-period": ""}, LISTS, "input-period"),
        ({"input-min-vei": ""}, LISTS, "input-min-vei"),
        ({"inputs": "</textarea><script>"}, LISTS, "inputs"),
        ({"inputs": '{"horizon_years": "\\ud800"}'}, LISTS, "inputs"),
        ({"input-min-vei": ""}, {}, "counts"),
        ({}, LISTS | {"eruptions": "table1.csv"}, "eruptions"),
    ],
)
def test_a_refusal_stands_beside_its_field_and_keeps_what_was_typed(service, typed, files, blamed):
    typed = {"input-period": "1800-2020:1", "input-min-vei": "4"} | typed
    answer = send(service, "posterior", typed, files)
    page = html.fromstring(answer.text)

    assert answer.status_code == 422
    assert page.xpath("//*[@aria-invalid]/@name") == [blamed]
    assert {name: page.forms[0].fields[name] for name in typed} == typed
    assert not page.xpath("//script")


def test_a_form_opens_with_the_inputs_that_state_the_question(service):
    page = html.fromstring(service.http.get("/processes/ontological-test", headers=BROWSER).text)

    typed = page.xpath("//*[starts-with(@name, 'input-')]/@name")
    assert typed[:2] == ["input-threshold", "input-return-period"]


def test_a_form_that_the_store_refuses_is_kept_too(own_service):
    service, typed = own_service(max_unfinished_jobs=1), {"inputs": '{"gate": "never"}'}
    job_of(send(service, "drill", typed))
    answer = send(service, "drill", typed, once="2")
    page = html.fromstring(answer.text)

    assert answer.status_code == 429
    assert "unfinished jobs" in page.find_class("fail")[0].text_content()
    assert page.forms[0].fields["inputs"] == typed["inputs"]


def test_a_failed_jobs_report_leads_to_its_failure(keyed_service):
    job = keyed_service.submit("drill", {"act": "refuse"})
    keyed_service.outcome(job)
    page = keyed_service.http.get(f"/jobs/{job}/report", headers=BROWSER, follow_redirects=True)
    assert "The integral did not settle." in html.fromstring(page.text).find_class("fail")[0].text_content()


@pytest.mark.parametrize("which", ["service", "keyed_service"])
def test_only_its_own_pages_may_send_a_form(request, which):
    service, typed = request.getfixturevalue(which), {"input-period": "1800-2020:1", "input-min-vei": "4"}
    job = job_of(send(service, "posterior", typed, LISTS))
    other_scheme = {"Origin": service.url, "Sec-Fetch-Site": "cross-site"}

    for headers in ({}, {"Origin": "null"}, {"Origin": "https://example.org"}, other_scheme):
        assert send(service, "posterior", typed, LISTS, headers).status_code == 403
        assert service.http.post(f"/jobs/{job}/delete", headers=BROWSER | headers).status_code == 403
    assert service.result(job)


def test_pages_need_a_key_and_keep_owners_apart(keyed_service):
    job, headers = keyed_service.submit("drill", {}), BROWSER | {"Origin": keyed_service.url}
    of_job = [("GET", f"/jobs/{job}{end}") for end in ("", "/report", "/results", "/delete")]
    of_job.append(("POST", f"/jobs/{job}/delete"))
    others = [("GET", "/jobs"), ("GET", "/processes/drill"), ("POST", "/processes/drill?once=1")]

    with httpx.Client(base_url=keyed_service.url, headers=headers, trust_env=False, timeout=60) as browser:
        assert "needs a key" in browser.get("/").raise_for_status().text
        for method, path in [*of_job, *others]:
            challenges = browser.request(method, path).headers.get_list("www-authenticate")
            assert challenges == ['Basic realm="hazprobe"', "Bearer"]
        browser.auth = ("", "third-secret")
        assert {browser.request(method, path).status_code for method, path in of_job} == {404}
        assert job not in browser.get("/jobs").raise_for_status().text
    assert job in keyed_service.http.get("/jobs", headers=BROWSER).text
