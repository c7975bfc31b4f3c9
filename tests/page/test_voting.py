"""A teacher and a room of 60 voters, two of them in a browser."""

import csv

import pytest
from playwright.sync_api import expect
from room import FIRST_QUESTION, Voter, crowd_of_viewers, shared_site, vote_all

PHONE = {"width": 390, "height": 700}


@pytest.fixture
def open_phone(browser):
    phones, errors = [], []

    def open_at(url):
        phones.append(browser.new_page(viewport=PHONE, is_mobile=True, has_touch=True))
        phones[-1].on("pageerror", lambda error: errors.append(error))
        phones[-1].goto(url)
        return phones[-1]

    yield open_at
    for phone in phones:
        phone.close()
    assert not errors


@pytest.fixture
def site(lab, tmp_path):
    site = shared_site(lab, tmp_path)
    yield site
    site.close()


def go_on_until(page, label=None, condition=lambda: False):
    """Presses the lesson's main button until it has this label, or the condition holds."""
    ready = page.locator("#next:not([aria-disabled])")
    while True:
        prompt, text = ready.evaluate("next => [next.dataset.prompt, next.textContent]")
        if text == "Running…":
            continue
        if text == label or condition():
            return
        ready.click()
        expect(page.locator("#next")).not_to_have_attribute("data-prompt", prompt)


def test_a_teacher_sees_the_count_then_the_tally_then_the_truth(site, page, open_phone):
    page.goto(site.url)
    expect(page.get_by_role("img", name=f"QR code of {site.vote_url}")).to_be_visible()
    ann, ben = open_phone(site.vote_url), open_phone(site.vote_url)
    voters = [Voter(site) for _ in range(58)]
    expect(ann.get_by_text("Keep this page open.")).to_be_visible()
    page.get_by_role("button", name="A vote").click()
    lesson = page.get_by_role("complementary")
    rows = lesson.get_by_role("list", name="Tally").get_by_role("listitem")

    go_on_until(page, "Show the tally")
    expect(lesson).to_contain_text("0 have answered")
    expect(ann.get_by_role("heading", name=FIRST_QUESTION)).to_be_visible()
    ann.get_by_role("textbox").fill("not 1")
    ann.get_by_role("button", name="Send").click()
    expect(ann.get_by_role("alert")).to_contain_text("That was not understood.")
    for phone, answer in ((ann, "Broker two"), (ben, "none")):
        phone.get_by_role("textbox").fill(answer)
        phone.get_by_role("button", name="Send").click()
    vote_all(voters, ["2"] * 20 + ["two"] * 9 + ["3"] * 24 + ["nobody"] * 5)
    expect(lesson).to_contain_text("60 have answered")
    expect(rows).to_have_count(0)
    ann.reload()
    expect(ann.get_by_text("You said: Broker 2")).to_be_visible()
    expect(ann.get_by_role("textbox")).to_have_count(0)

    page.get_by_role("button", name="Show the tally").click()
    expect(rows).to_have_text(["Broker 23050%", "Broker 32440%", "None610%"])
    expect(page.locator("#next")).to_have_text("Next")
    go_on_until(page, condition=lambda: voters[0].polls()[0]["stage"] == "marked")
    expect(rows).to_have_text(["✓ Broker 23050%", "Broker 32440%", "None610%"])
    expect(ann.get_by_label("Question 1")).to_contain_text("✓ Right: Broker 2")
    expect(ben.get_by_label("Question 1")).to_contain_text(
        "✗ You said: NoneThe answer is: Broker 2"
    )

    expect(lesson).not_to_contain_text("have answered")  # The next question waits for the teacher.
    go_on_until(page, "Show the tally")
    ann.get_by_role("button", name="b) The <b>ISR</b>").click()
    vote_all(voters, ["a"] * 58)
    expect(lesson).to_contain_text("59 have answered")
    go_on_until(page, "Finish")
    expect(lesson).to_contain_text("The room's score: 31 of 119 right (26%).")
    expect(ann.get_by_text("Your score: 2 of 2 right")).to_be_visible()
    expect(ben.get_by_label("Question 2")).to_contain_text("You did not answer.")
    assert ben.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    with crowd_of_viewers(site), page.expect_download() as download:
        page.reload()
        page.get_by_role("button", name="Broker 2", exact=True).click()
        page.get_by_role("dialog").get_by_role("button", name="Kill").first.click()
        expect(page.get_by_role("log")).to_contain_text("Killed broker 2.")
        page.get_by_role("button", name="Save votes").click()
    saved = download.value.path().read_text()
    assert saved.startswith("\ufefflesson,")
    assert [row[3:] for row in csv.reader(saved.splitlines())][1:] == [
        ["Broker 2", "30", "right"],
        ["Broker 3", "24", "wrong"],
        ["None", "6", "wrong"],
        ["a) A majority", "58", "wrong"],
        ["b) The <b>ISR</b>", "1", "right"],
    ]
