"""A person's way through the pages, in a real browser."""

import re

from playwright.sync_api import expect

from tests.live.service import ROOT

EXAMPLES = ROOT / "examples"
REPORT = re.compile(r"/jobs/[0-9a-f-]{36}/report$")


def open_form(page, service, process):
    page.goto(service.url)
    page.locator(f"#{process}").get_by_text("Use your data").click()


def sign_in(page, service, way_back):
    page.goto(f"{service.url}/sign-in?next={way_back}")
    page.get_by_label("Your key").fill("first-secret")
    page.get_by_role("button", name="Sign in").click()
    expect(page).to_have_url(f"{service.url}/{way_back}")


def run(page):
    page.get_by_role("button", name="Run", exact=True).first.click()


def saved(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link).click()
    return download.value


def test_an_example_leads_to_its_report_and_that_to_its_files(tab, service):
    page = tab.page
    page.goto(service.url)
    page.locator("#posterior").get_by_role("button").press("Enter")
    expect(page.locator("#finding")).to_contain_text("263 volcanoes")
    job = page.locator("#job code").inner_text()

    assert job[:8] in page.title()
    table, copy = saved(page, "Table (CSV)"), saved(page, "Save this report")
    assert re.fullmatch(rf"posterior-\d{{4}}-\d\d-\d\d-{job[:8]}\.csv", table.suggested_filename)
    assert job in copy.path().read_text()
    assert not re.search('<a href="[^#]', copy.path().read_text())
    page.get_by_role("link", name="as SVG").first.click()
    expect(page).to_have_url(re.compile(r"ranking\.svg$"))
    page.go_back()
    page.get_by_role("link", name="Result (JSON)").click()
    expect(page.locator("body")).to_contain_text('"summary"')
    assert tab.blocked == []


def test_a_refused_form_is_mended_by_keyboard_and_its_job_changed_with_no_file_chosen_twice(
    tab, service, tmp_path
):
    page, folder, table = tab.page, EXAMPLES / "openquake", tmp_path / "<i>counts.csv"
    table.write_text((folder / "observations.csv").read_text().replace("exceedances", "<b>times"))
    page.set_viewport_size({"width": 360, "height": 740})
    open_form(page, service, "ontological-test")
    page.get_by_label("Model (ensemble)", exact=True).set_input_files(
        [folder / "hcurves-csv.zip", folder / "realizations_1.csv"]
    )
    page.get_by_label("Observations", exact=True).set_input_files(table)
    threshold = page.get_by_label("Threshold")
    threshold.fill("five")
    threshold.press("Enter")

    expect(page.get_by_role("alert")).to_be_focused()
    expect(page.get_by_label("Observations", exact=True)).to_have_accessible_description(
        re.compile("<i>counts")
    )
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.reload()
    expect(page.get_by_role("alert")).to_be_focused()
    for key in ("Tab", "Tab", "<", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_label("Which column has the number of exceedances?")).to_have_value("<b>times")
    expect(threshold).to_be_focused()
    threshold.fill("0,05")
    run(page)
    expect(page).to_have_url(REPORT)

    report = page.url
    page.go_back()
    threshold.fill("0,05")
    page.get_by_label("Which column").select_option("<b>times")
    run(page)
    expect(page).to_have_url(report)

    page.get_by_role("link", name="Change and run again").click()
    expect(threshold).to_have_value("0.05")
    page.get_by_text("How the verdict is reached").press("Enter")
    page.get_by_label("Extension").select_option("beta")
    run(page)
    expect(page.locator("#inputs")).to_contain_text('"extension": "beta"')
    page.get_by_role("link", name="Your jobs").click()
    expect(page.locator(".job").first).to_contain_text("<i>counts.csv")
    assert tab.errors == []


def test_with_a_key_a_job_shows_its_progress_then_its_report_and_is_deleted_after_asking(tab, keyed_service):
    page = tab.page
    sign_in(page, keyed_service, "processes/drill")
    page.get_by_text("Inputs that have no field").click()
    page.get_by_label("Other inputs").fill('{"gate": "watched"}')
    run(page)
    expect(page.get_by_role("progressbar")).to_be_visible()
    job = page.locator("code").last.inner_text()
    visited = page.evaluate("history.length")
    page.wait_for_event("load")  # It looks again by itself, which must not bury the form in the history.
    assert page.evaluate("history.length") == visited
    (keyed_service.folder / "watched").touch()
    expect(page).to_have_url(REPORT)
    page.go_back()
    run(page)  # The form is loaded anew, and the browser puts back what was typed.
    expect(page.locator("#job")).to_contain_text(job)

    page.get_by_role("link", name="This job").click()
    page.get_by_role("link", name="Delete").click()
    assert keyed_service.status(job)["status"] == "successful"
    page.get_by_role("button", name="Delete it").click()
    expect(page.get_by_role("heading", name="Your jobs")).to_be_visible()
    assert tab.errors == []
    page.goto(f"{keyed_service.url}/jobs/{job}/report")
    expect(page.locator("main")).to_contain_text("was deleted")


def test_a_page_from_elsewhere_cannot_use_the_browsers_key(tab, keyed_service, service):
    page, job = tab.page, keyed_service.submit("drill", {})
    sign_in(page, keyed_service, "jobs")
    # The other service's /live stands for another site: it has its own origin, and no policy.
    page.goto(f"{service.url}/live")
    page.set_content(
        f'<form method="post" action="{keyed_service.url}/jobs/{job}/delete"><button>Go</button>'
    )
    page.get_by_role("button").click()

    expect(page.get_by_role("heading")).to_have_text("Foreign origin")
    assert keyed_service.result(job)


def test_no_page_is_wider_than_a_phone(tab, service):
    tab.page.set_viewport_size({"width": 360, "height": 740})
    for path in ("", "processes/posterior", "processes/model-comparison", "jobs", "conformance"):
        tab.page.goto(f"{service.url}/{path}")
        assert tab.page.evaluate("document.documentElement.scrollWidth") == 360, path
    assert (tab.blocked, tab.errors) == ([], [])
