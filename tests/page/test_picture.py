"""The picture of a cluster: its messages, its clients, and how it takes clicks and keys."""

import re

import pytest
from playwright.sync_api import expect
from web import Site

HOSTILE = "<img src=x onerror=document.title=1>"


@pytest.fixture
def simulated(lab, page):
    site = Site(lab, simulated=True)

    def run(*lines):
        for line in lines:
            reply = site.command(line)
            assert reply["done"], reply

    run("up", "topic create t --assignment 1:2:3")
    page.goto(site.url)
    expect(page.get_by_role("article", name="t-0")).to_be_visible()
    yield run
    site.close()


def test_one_record_is_followed_to_a_consumer(simulated, page):
    page.get_by_role("button", name="Follow one record").click()
    steps = page.get_by_role("list", name="The steps of one record")
    expect(steps).to_contain_text("Broker 1 appends it to t-0, at offset 0.")
    steps.get_by_role("button", name="The consumer gets the record").click()
    expect(page.locator(".caption")).to_contain_text("The consumer gets the record")
    expect(page.locator("#flights .message")).to_have_text(["records"])


def test_with_a_frozen_clock_a_message_waits_to_be_clicked(simulated, page):
    simulated("freeze", "produce t a")
    ack = page.locator("#flights .ack.resting")
    ack.dispatch_event("pointerdown")
    expect(page.locator(".caption")).to_contain_text("1 → producer ctl: t-0: acknowledges offset 0")
    page.get_by_role("button", name="Requests").click()
    expect(page.locator(".requests [aria-current]")).to_contain_text("acknowledges offset 0")


def test_a_repeated_click_or_key_only_opens_the_menu(simulated, page):
    broker = page.locator(".broker").nth(1)
    broker.focus()
    page.keyboard.down("Enter")
    kill = page.get_by_role("button", name="Kill")
    expect(kill).to_be_focused()
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    kill.dispatch_event("click", {"detail": 2})
    page.get_by_role("button", name="Pause ctl pause 2").click()
    expect(broker).to_have_accessible_name("Broker 2, paused")


def test_the_focus_stays_with_its_partition_when_they_are_sorted(simulated, page):
    simulated("topic create u --assignment 1,1,1,1,3")
    page.get_by_role("button", name="t-0", exact=True).focus()
    expect(page.get_by_role("article")).to_have_count(6)
    page.keyboard.press("ArrowRight")
    simulated("kill 3")
    expect(page.locator("article.card")).to_have_accessible_name("u-4")
    expect(page.get_by_role("button", name="u-0", exact=True)).to_be_focused()


def test_on_a_phone_a_log_fits_and_its_text_can_be_read(simulated, page):
    simulated("produce t --count 50")
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.locator(".logs.narrow")).to_contain_text("50 / 50")
    assert page.evaluate("document.body.scrollWidth") == 390
    for text in (".cells i", ".lanes .actor"):
        assert page.locator(text).first.bounding_box()["height"] >= 11


def test_an_outside_client_is_drawn_and_a_cut_stops_it(cluster, site, page):
    cluster.ctl("freeze")
    settings = ("-Xacks=1", f"-Xclient.id={HOSTILE}")
    cluster.kcat("-P", "-t", "ftest", "-p", "1", *settings, stdin="a\n")
    page.goto(site.url)
    page.get_by_role("button", name=f"The producer {HOSTILE}").click()
    expect(page.locator(".caption")).to_contain_text("last used broker 2 for ftest-1.")
    assert page.locator("img").count() == 0

    cluster.ctl("isolate 2 --from clients")
    cluster.spawn(["kcat", "-L", "-m", "60", "-b", cluster.broker(2)["address"], settings[1]])
    expect(page.locator("#flights .message.stopped")).to_have_text(["ApiVersions"])
    cluster.ctl("heal")
    expect(page.locator("#flights .message.stopped")).to_have_count(0)


def test_the_focus_stays_with_its_partition_when_others_come_before_it(simulated, page):
    partition = page.get_by_role("button", name="t-0", exact=True)
    partition.focus()
    simulated("topic create a --assignment 1,2")
    expect(page.get_by_role("article")).to_have_count(3)
    expect(partition).to_be_focused()


def test_a_session_drains_also_after_a_start_and_stands_still_in_an_outage(simulated, page):
    session = page.get_by_role("listitem").filter(has_text="/brokers/ids/2")
    simulated("freeze", "kill 2", "step 0.25session")
    expect(session).to_contain_text("ends in")
    simulated("outage")
    expect(session).to_contain_text("stands still")
    expect(session.locator(".gauge")).to_be_visible()


def test_close_actions_share_a_label_and_the_theme_is_kept(simulated, page):
    simulated("freeze", "pause 2", "kill 3")
    expect(page.locator(".plots text.fault").last).to_contain_text("pause, kill")
    page.get_by_label("Light or dark").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_going_back_forgets_the_chosen_event(simulated, page):
    simulated("stop 2", "stop 3")
    told = page.locator("p.told .text")
    expect(page.get_by_role("button", name="Broker 3, down")).to_be_visible()
    page.get_by_label("Earlier event").evaluate(
        """async (button) => {
          for (let left = 60; left > 0; left -= 1) {
            button.click();
            await new Promise(requestAnimationFrame);
          }
        }"""
    )
    first = told.inner_text()
    page.get_by_role("button", name="History").click()
    page.get_by_role("button", name="ctl stop 3").click()
    expect(page.get_by_role("button", name="Broker 3, down")).to_have_count(0)
    expect(told).not_to_have_text(first)


def test_under_a_load_the_write_that_is_stuck_is_followed(simulated, page):
    simulated("load start t", "freeze", "step 1s", "pause 3", "step 1s")
    expect(page.get_by_role("button", name="Broker 3, paused")).to_be_visible()
    expect(page.locator(".clock")).to_have_text(re.compile(r"^([2-9]|\d\d+)\."))
    page.get_by_role("button", name="Follow one record").click()
    steps = page.get_by_role("list", name="The steps of one record")
    expect(steps).to_contain_text("Broker 2 gets a copy")
    expect(steps).to_contain_text("The producer has had no answer yet")


def test_a_clients_znode_is_drawn_until_its_session_ends_and_its_path_stays_text(simulated, page):
    path = "/" + HOSTILE
    simulated(f"registry hold '{path}' --as ana", "freeze", "kill client:ana")
    row = page.get_by_role("list", name="Ephemeral nodes").get_by_text(f"ana: {path}")
    expect(row.locator("..")).to_contain_text("ends in")
    expect(page.locator(".lanes .actor", has_text="ana")).to_be_visible()
    simulated("step 1.1session")
    expect(row).to_have_count(0)
