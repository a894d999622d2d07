"""The pages, as HTTP: who gets them, what their forms send, and who may send one."""

import re

import httpx
import pytest
from lxml import html

from hazprobe_service.pages.fields import form_of
from hazprobe_service.pages.questions import QUESTIONS
from tests.live.examples import TABLE_1
from tests.live.service import ROOT

BROWSER = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}
LISTS = {"eruptions": "made-up-eruptions.csv", "volcanoes": "made-up-volcanoes.csv"}
PERIODS = "1600-1799\r\n1800-2020:1\r\n"


def send(service, process, typed, files=None, headers=None, token="1"):
    files = {part: (name, (ROOT / "examples" / name).read_bytes()) for part, name in (files or {}).items()}
    return post(service, f"/processes/{process}?token={token}", typed.items(), files.items(), headers)


def post(service, address, typed, files=(), headers=None):
    headers = BROWSER | ({"Origin": service.url} if headers is None else headers)
    parts = [*((name, (None, text)) for name, text in typed), *files]
    return service.http.post(address, files=parts, headers=headers)


def opened(service, address, headers=None):
    return html.fromstring(service.http.get(address, headers=BROWSER | (headers or {})).text)


def refused(service, answer):
    """The page to which a refused form leads."""
    assert answer.status_code == 303
    assert "form=" in answer.headers["location"]
    return opened(service, answer.headers["location"])


def send_again(service, page, changes=None, files=(), headers=None):
    """Send a page's form as a browser would."""
    [form], changes = page.xpath("//form[@enctype]"), changes or {}
    values = [(name, value) for name, value in form.form_values() if name not in changes]
    return post(service, form.action, [*values, *changes.items()], files, headers)


def kept_names(page):
    return [value.partition(" ")[2] for value in page.xpath("//input[starts-with(@name, 'keep-')]/@value")]


def job_of(answer):
    assert answer.headers["location"].startswith("/jobs/"), answer.headers["location"]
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


def test_the_start_page_leads_to_a_form_for_each_question_with_a_label_on_every_control(service):
    addresses = opened(service, "/").xpath("//a[text()='Use your data']/@href")

    for question, address in zip(QUESTIONS, addresses, strict=True):
        page, labels = opened(service, address), form_of(question.process_id, question.about).labels
        assert page.findtext(".//h1") == question.title
        assert {label.get("for"): label.text for label in page.xpath("//label[@for]")} == labels
        assert set(page.xpath("//form//@id")) >= {*labels, *(f"{name}-help" for name in labels)}
        assert not page.xpath("//details[@open]")


@pytest.mark.parametrize(("process", "default"), [("verification", "0.01"), ("model-check", "0.05")])
def test_a_field_shows_its_own_processs_default(service, process, default):
    page = html.fromstring(service.http.get(f"/processes/{process}", headers=BROWSER).text)
    assert f"Default: {default}." in page.get_element_by_id("input-significance-help").text_content()


def test_two_lists_need_no_json_and_a_form_sent_twice_makes_one_job(service):
    typed = {"input-period": PERIODS, "input-min-vei": " 4 ", "input-horizon": "", "inputs": " "}
    first, again = (job_of(send(service, "posterior", typed, LISTS, token=token)) for token in "ab")
    changed = job_of(send(service, "posterior", typed | {"input-horizon": "20"}, LISTS))

    assert first == again != changed
    settings = service.result(first)["settings"]
    assert (settings["catalogue"]["min_vei"], settings["horizon_years"]) == (4, 10)
    assert [period["start"] for period in settings["periods"]] == [1600, 1800]


def test_a_refusal_stands_beside_each_field_in_an_open_fold_and_keeps_the_text_and_the_files(service):
    wrong = {"input-horizon": '"><script>', "input-quantile": "150%", "inputs": "</textarea><script>"}
    typed = {"input-period": "1800 – 2020: 90%", "input-min-vei": "4"} | wrong
    page = refused(service, send(service, "posterior", typed, LISTS, token="refused"))

    assert page.xpath("//*[@aria-invalid]/@name") == list(wrong)
    assert page.xpath("//details[@open]/summary/text()") == ["What to report", "Inputs that have no field"]
    assert {name: page.xpath("//form[@enctype]")[0].fields[name] for name in typed} == typed
    assert not page.xpath("//script")
    job = job_of(send_again(service, page, dict.fromkeys(wrong, "")))
    assert kept_names(opened(service, f"/jobs/{job}/change")) == list(LISTS.values())


def test_half_a_surrogate_pair_does_not_stop_a_refusal(service):
    page = refused(service, send(service, "posterior", {"inputs": '{"horizon_years": "\\ud800"}'}))
    assert "inputs" in page.xpath("//*[@aria-invalid]/@name")


def test_files_are_removed_replaced_added_and_chosen_from_the_store_one_by_one(keyed_service):
    service, sheets = keyed_service, [("sheets", (name, b"1")) for name in ("a", "<b>", "c")]
    stored = service.http.post("/files", files={"file": ("stored", b"4444")}).json()["id"]
    first = post(
        service, "/processes/drill?token=files", [("inputs", "{")], [("note", ("old", b"1")), *sheets]
    )
    page = refused(service, first)
    assert kept_names(page) == ["old", "a", "<b>", "c"]

    page.xpath("//input[@name='keep-sheets']")[0].checked = False
    [choice] = page.xpath(f"//select[@name='stored-sheets']/option[starts-with(@value, '{stored}')]/@value")
    new = [("note", ("new", b"22")), ("sheets", ("c", b"333"))]
    later = refused(service, send_again(service, page, {"stored-sheets": choice}, new))
    assert later.xpath("//ul[@class='kept']//small/text()") == ["2 Bytes", "1 Byte", "4 Bytes", "3 Bytes"]
    assert kept_names(later) == ["new", "<b>", "stored", "c"]

    replaced = refused(service, send_again(service, later, {"stored-note": choice}))
    assert kept_names(replaced)[0] == "stored"
    both = refused(service, send_again(service, replaced, {"stored-note": choice}, new[:1]))
    assert "takes one file" in both.get_element_by_id("note-help").text_content()

    # The first form's note was let go, and a job without it would be another job.
    stale = refused(service, send_again(service, page, {"inputs": ""}))
    assert "old: is no longer kept" in stale.get_element_by_id("note-help").text_content()
    service.http.delete(f"/files/{stored}")


def test_a_kept_form_and_its_files_are_their_owners_alone(keyed_service):
    service, other = keyed_service, {"Authorization": "Bearer third-secret"}
    answer = post(service, "/processes/drill?token=own", [("inputs", "{mine")], [("note", ("private", b"1"))])

    assert "private" not in opened(service, answer.headers["location"], other).text_content()
    borrowed = send_again(
        service, refused(service, answer), {"inputs": ""}, (), other | {"Origin": service.url}
    )
    assert "no longer kept" in opened(service, borrowed.headers["location"], other).text_content()
    # What was typed is in the file store too, as fits are, and neither is a file to give to a job.
    form_id = answer.headers["location"].rpartition("=")[2]
    assert not kept_names(refused(service, send(service, "drill", {"keep-note": f"{form_id} form"})))


def test_a_form_offers_no_other_owners_stored_files_and_carries_none_of_their_rows(keyed_service):
    service, other = keyed_service, {"Authorization": "Bearer third-secret", "Origin": keyed_service.url}
    stored = service.http.post("/files", files={"file": ("private", b"1")}).json()["id"]
    address = f"/processes/drill?job={service.submit('drill', {})}"

    answer = post(service, address, [("carry", "parts")], headers=other)

    page = service.http.get(answer.headers["location"], headers=BROWSER | other).text
    service.http.delete(f"/files/{stored}")
    assert ("was deleted" in page, stored in page) == (True, False)


def test_a_programs_job_is_changed_without_its_rows_in_the_page_and_with_nothing_else_changed(service):
    counts = [{"id": f"volcano-{number}", "eruptions": [number % 3]} for number in range(300)]
    periods = [{"start": 1800, "end": 2020, "recording": 0.9}]
    first = service.submit("posterior", {"counts": counts, "periods": periods, "priors": {"rate_cv": 1.5}})
    page = opened(service, f"/jobs/{first}/change")

    assert "volcano-7" not in html.tostring(page).decode()
    before, after = map(service.result, (first, job_of(send_again(service, page, {"input-horizon": "20"}))))
    assert after["settings"] == before["settings"] | {"horizon_years": 20}
    assert after["data"] == before["data"]
    newer = [("counts", ("newer.csv", b"id,1800-2020\na,1\n"))]
    replaced = refused(service, send_again(service, page, {"input-horizon": "x"}, newer))
    assert (kept_names(replaced), replaced.xpath("//input[@name='carry']")) == (["newer.csv"], [])
    service.http.delete(f"/jobs/{first}")
    assert "was deleted" in refused(service, send_again(service, page)).find_class("fail")[0].text_content()


def test_a_failed_job_can_be_changed_or_tried_again(keyed_service):
    service = keyed_service
    job = job_of(
        post(service, "/processes/drill?token=1", [("inputs", '{"act": "refuse"}')], [("note", ("n", b"1"))])
    )
    service.outcome(job)
    [address] = opened(service, f"/jobs/{job}").xpath("//a[text()='Change and run again']/@href")
    page = opened(service, address)

    assert (kept_names(page), page.get_element_by_id("inputs").text) == (["n"], '{"act": "refuse"}')
    retried = job_of(send_again(service, page))
    service.outcome(retried)
    assert len({job, retried, job_of(send_again(service, page))}) == 3


def test_a_form_that_the_service_refuses_is_kept_too(own_service):
    service = own_service(max_unfinished_jobs=1, max_request_bytes=20_000)
    typed = {"inputs": '{"gate": "never"}'}
    job_of(send(service, "drill", typed))
    page = refused(service, send(service, "drill", typed, {"note": "table1.csv"}, token="2"))

    assert "unfinished jobs" in page.find_class("fail")[0].text_content()
    assert (kept_names(page), page.get_element_by_id("inputs").text) == (["table1.csv"], typed["inputs"])
    too_large = refused(service, send_again(service, page, files=[("sheets", ("large", bytes(20_000)))]))
    assert "Go back" in too_large.find_class("fail")[0].text_content()
    assert kept_names(refused(service, send_again(service, page))) == ["table1.csv"]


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
    of_job = [("GET", f"/jobs/{job}{end}") for end in ("", "/report", "/results", "/delete", "/change")]
    of_job.append(("POST", f"/jobs/{job}/delete"))
    others = [("GET", "/jobs"), ("GET", "/processes/drill"), ("POST", "/processes/drill?token=1")]

    with httpx.Client(base_url=keyed_service.url, headers=headers, trust_env=False, timeout=60) as browser:
        assert "needs a key" in browser.get("/").raise_for_status().text
        for method, path in [*of_job, *others]:
            answer = browser.request(method, path, follow_redirects=True)
            assert html.fromstring(answer.text).findtext(".//h1") == "Sign in"
        browser.auth = ("", "third-secret")
        assert {browser.request(*each, follow_redirects=True).status_code for each in of_job} == {404}
        assert "needs a key" not in browser.get("/").text
        assert job not in browser.get("/jobs").raise_for_status().text
    assert job in keyed_service.http.get("/jobs", headers=BROWSER).text


def test_the_list_of_jobs_shows_their_settings_and_marks_those_that_differ(service):
    for years in (30, 50):
        service.result(service.submit("posterior", TABLE_1 | {"horizon_years": years}))

    page = service.http.get("/jobs", params={"limit": 2, "processID": "posterior"}, headers=BROWSER).text

    assert re.findall("<b>(.*?)</b>", page) == ["Horizon, in years: 50", "Horizon, in years: 30"]
    assert page.count("Periods: 1600-1799: 0 to 0.9; 1800-2010: 0.9") == 2
