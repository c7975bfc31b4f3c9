"""The course, a lesson, a challenge, a script and a link, as a student uses them."""

import pytest
from playwright.sync_api import expect
from web import Site


@pytest.fixture
def simulated(lab, page):
    site = Site(lab, simulated=True)
    page.goto(site.url)
    yield site
    site.close()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def type_command(page, line):
    page.get_by_label("Command", exact=True).fill(line)
    page.keyboard.press("Enter")
    expect(page.get_by_role("log").locator("code")).to_have_text(f"$ ctl {line}")
    expect(page.get_by_role("log")).not_to_contain_text("Running…")


def next_prompt(page):
    """Waits for a prompt, and returns its name."""
    return page.locator("#next:not([aria-disabled])").get_attribute("data-prompt")


def go_on(page, press):
    prompt = next_prompt(page)
    press()
    expect(page.locator("#next")).not_to_have_attribute("data-prompt", prompt)
    return next_prompt(page)


def test_a_lesson_is_presented_with_a_clicker_and_counts_as_done(site, page):
    page.goto(site.url)
    expect(page.get_by_text("No cluster is running.")).to_be_visible()
    page.locator("[data-name=acks]").click()
    lesson = page.get_by_role("complementary")
    seen = ""
    while not (prompt := next_prompt(page)).startswith("close"):
        seen += lesson.inner_text()
        if prompt.startswith("prediction"):
            expect(page.locator(".pace")).to_have_text("FROZEN")
            if "broker" in lesson.get_by_label("Your prediction").get_attribute("placeholder"):
                lesson.get_by_label("Your prediction").fill("two")
        outcome = lesson.locator("details:not([open])", has_text="read 3 records from orders.")
        if outcome.count():
            outcome.first.click()
            expect(page.get_by_text("$ ctl expect readable:orders == 3").first).to_be_visible()
        go_on(page, lambda: page.keyboard.press("PageDown"))
    assert "$ ctl kill 1" in seen and "What KRaft changes" in seen and "read 3 records" in seen
    button(page, "Finish").click()
    expect(page.locator("[data-name=acks]")).to_contain_text("✓")


def test_a_lesson_survives_a_double_click_a_reload_and_a_click_on_another(simulated, page):
    page.locator("[data-name=failover]").click()
    number = int(next_prompt(page).split()[1])
    page.locator("#next").dblclick(delay=150)
    page.reload()
    assert int(next_prompt(page).split()[1]) == number + 1
    button(page, "Course").click()
    expect(page.locator("[data-name=failover]")).to_contain_text("open now")
    page.locator("[data-name=acks]").click()
    button(page, "Cancel").click()
    button(page, "Go back to it").click()
    assert int(next_prompt(page).split()[1]) == number + 1
    page.goto(f"http://{simulated.host}/")  # As a new tab would: with no token.
    expect(button(page, "Sections")).to_be_visible()


def test_a_mystery_is_answered_checked_and_saved(simulated, page):
    page.get_by_label("Student ID").fill("ann")
    button(page, "KRaft").click()
    page.locator("[data-name=mystery-cut]").click()
    panel = page.get_by_role("complementary")
    button(page, "Hint").click()
    expect(panel).to_contain_text("Hint 1 of 3")
    panel.get_by_role("link", name="broker", exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text("A broker is")
    page.keyboard.press("Escape")
    panel.get_by_label("broker").select_option("4")
    panel.get_by_label("cut").select_option("controllers")
    button(page, "Answer").click()
    expect(panel).to_contain_text("$ ctl isolate")
    button(page, "Check").click()
    expect(panel).to_contain_text("✗ Not passed.No cable of that broker is cut.")
    with page.expect_download() as download:
        button(page, "Save answer").click()
    assert "--student ann --mode kraft" in download.value.path().read_text()


def test_free_play_completes_a_command_goes_back_and_makes_a_link(simulated, page):
    button(page, "Start three brokers").click()
    page.get_by_label("Command", exact=True).fill("topic cr")
    page.keyboard.press("Tab")
    expect(page.get_by_label("Command", exact=True)).to_have_value("topic create ")
    type_command(page, "topic create t --assignment 1:2:3")
    type_command(page, "stop 1")
    card = page.get_by_role("article", name="t-0")
    expect(card).to_contain_text("leader 2")
    button(page, "Link").click()
    link = page.get_by_label("The link").input_value()
    page.keyboard.press("Escape")
    button(page, "History").click()
    button(page, "ctl stop 1").click()
    expect(card).to_contain_text("leader 1")
    page.goto(link)
    expect(card).to_contain_text("leader 2")
    type_command(page, "down")
    button(page, "Start it again").click()
    expect(page.get_by_text("The cluster is down.")).to_have_count(0)


def test_a_script_shows_its_mistake_and_is_recorded_with_its_text(simulated, page, tmp_path):
    button(page, "Script").click()
    script = page.get_by_label("Your script")
    script.fill("up\nsay Hello <b>class</b>.\nkil 1\n")
    expect(page.get_by_label("Mistakes")).to_contain_text("Line 3'kil'")
    script.fill("up\nsay Hello <b>class</b>.\nkill 1\n")
    button(page, "Play it").click()
    go_on(page, page.locator("#next").click)
    page.set_viewport_size({"width": 390, "height": 700})
    expect(page.get_by_text("Hello <b>class</b>.")).to_be_in_viewport()
    with page.expect_download() as download:
        button(page, "Record").click()
    download.value.save_as(tmp_path / "replay.html")
    page.goto((tmp_path / "replay.html").as_uri())
    expect(page.get_by_role("complementary")).to_contain_text("Hello <b>class</b>.")


def play(page, script):
    button(page, "Script").click()
    page.get_by_label("Your script").fill(script)
    button(page, "Play it").click()


def test_the_last_prompt_offers_a_recording_before_the_lab_is_deleted(simulated, page):
    play(page, "up\nsay Goodbye.\n")
    while not next_prompt(page).startswith("close"):
        go_on(page, page.locator("#next").click)
    with page.expect_download() as download:
        button(page, "Record").click()
    assert "Goodbye." in download.value.path().read_text()


def test_after_a_choice_from_a_menu_the_keys_belong_to_the_lesson(simulated, page):
    play(page, 'up\nask "Who is the controller?" controller\nexpect controller == 1\n')
    while not next_prompt(page).startswith("prediction"):
        go_on(page, page.locator("#next").click)
    button(page, "Broker 2").click()
    page.get_by_role("button", name="Why?").click()
    expect(page.get_by_label("Your prediction")).to_be_focused()
    page.keyboard.type("only 1")
    while not go_on(page, lambda: page.keyboard.press("Enter")).startswith("close"):
        pass
    expect(page.locator(".question.right")).to_be_visible()


def test_to_follow_a_record_in_a_lesson_writes_nothing(simulated, page):
    play(page, "up\ntopic create t\nproduce t a\nsettle\nexpect readable:t == 1\n")
    while "$ ctl expect" not in page.locator(".story").inner_text():
        go_on(page, page.locator("#next").click)
    button(page, "Follow one record").click()
    expect(page.get_by_role("list", name="The steps of one record")).to_contain_text("at offset 0")


def test_a_file_that_is_not_utf_8_is_refused(simulated, page, tmp_path):
    (tmp_path / "ansi.lab").write_bytes("up\nsay Café au lait\n".encode("cp1252"))
    button(page, "Script").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "ansi.lab")
    expect(page.get_by_role("dialog")).to_contain_text("Save it as UTF-8")
