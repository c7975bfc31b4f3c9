"""The live page, as a teacher uses it."""

import re
import shlex

from playwright.sync_api import expect
from web import Site

HOSTILE = "<img src=x onerror=document.title=1></script>"


def act_on(page, target, choice):
    page.get_by_role("button", name=re.compile(f"^{target}")).first.click()
    page.get_by_role("dialog").get_by_role("button", name=choice).first.click()


def card(page, name):
    return page.get_by_role("article", name=name, exact=True)


def test_a_kill_by_click_drains_the_session_and_shows_the_new_leader(cluster, site, page):
    cluster.ctl("produce ftest a b c --partition 1")
    page.goto(site.url)
    expect(card(page, "ftest-1")).to_contain_text("leader 2 · epoch 0 · ISR 2,3,1")
    expect(page.locator(".clients")).to_contain_text("3 acknowledged")
    page.get_by_role("button", name="Freeze").click()
    expect(page.locator(".pace")).to_have_text("FROZEN")
    act_on(page, "Broker 2", "Kill")
    expect(page.get_by_role("log")).to_contain_text("$ ctl kill 2Killed broker 2.")
    expect(page.get_by_role("listitem").filter(has_text="/brokers/ids/2")).to_contain_text(
        "ends in"
    )
    expect(card(page, "ftest-1")).to_contain_text("STALLED")
    assert cluster.status()["frozen"] and cluster.get("leader:ftest-1") == "2"

    page.get_by_role("button", name="Step").click()
    expect(card(page, "ftest-1")).to_contain_text("leader 3 · epoch 1 · ISR 3,1")
    expect(page.get_by_text("/brokers/ids/2")).to_have_count(0)
    expect(page.locator(".lanes")).to_contain_text("expired")
    expect(page.locator(".arrow").nth(3)).to_be_attached()
    page.get_by_role("button", name="Thaw").click()
    expect(page.locator(".pace")).to_have_text("")
    card(page, "ftest-1").get_by_role("button").click()
    page.get_by_role("button", name="Why?").click()
    expect(page.get_by_role("log")).to_contain_text("Broker 2 was killed.")


def test_the_half_broker_is_cut_one_way_and_still_leads(cluster, site, page):
    page.goto(site.url)
    act_on(page, "Broker 2", "Drop inbound")
    expect(page.get_by_role("status")).to_contain_text("Broker 2: inbound connections dropped")
    for label in (
        "Link 1 to 2, 1 cannot connect to 2",
        "Link 2 to the clients, cut",
        "Link 2 to the registry",
    ):
        expect(page.get_by_role("button", name=label, exact=True)).to_have_count(1)
    cluster.expect("leader:ftest-1 == 2 for 1.5session")
    expect(card(page, "ftest-1")).to_contain_text("leader 2")
    page.get_by_role("button", name="Heal", exact=True).click()
    expect(page.get_by_role("status")).to_have_text("")


def test_an_outside_client_gets_a_line_and_its_id_stays_text(cluster, site, page):
    cluster.ctl("isolate 2 --from peers,registry")
    cluster.expect("leader:ftest-1 == 3 within 60s")
    for client, broker in (("checkout", 3), (HOSTILE, 2)):
        settings = ("-Xacks=1", f"-Xclient.id={client}")
        cluster.kcat("-P", "-t", "ftest", "-p", "1", *settings, stdin="a\nb\n", via=broker)
    page.goto(site.url)
    expect(page.locator(".clients.outside")).to_have_text(
        [f"{HOSTILE}2 acknowledged with acks=12 lost", "checkout2 acknowledged with acks=10 lost"]
    )
    assert page.locator("img").count() == 0


def test_a_split_brain_is_plain_and_its_records_are_seen_to_go(cluster, site, page):
    cluster.ctl("produce ftest a b c --partition 1")
    page.goto(site.url)
    act_on(page, "Broker 2", "Leave it only its clients")
    expect(page.get_by_role("status")).to_contain_text(
        "SPLIT BRAIN: broker 2 believes that it leads ftest-1. The registry says broker 3."
    )
    cluster.ctl("produce ftest x y --partition 1 --acks 1 --to 2")
    zombie = card(page, "ftest-1").locator(".replica", has_text="ZOMBIE")
    expect(zombie.locator(".open")).to_have_count(2)
    expect(page.locator(".clients")).to_contain_text("2 lost")
    cluster.ctl("freeze")
    cluster.ctl("heal")
    cluster.ctl("step 1session")
    expect(card(page, "ftest-1").locator(".gone")).to_have_count(2)
    expect(card(page, "ftest-1")).to_contain_text("truncated 2, back to offset 3")


def test_the_keyboard_alone_cuts_a_link(cluster, site, page):
    page.goto(site.url)
    link = page.get_by_role("button", name="Link 1 to 3", exact=True)
    expect(link).to_have_count(1)
    for key, goal in ("Tab", "Link "), ("ArrowRight", "Link 1 to 3"):
        for _ in range(40):
            if not page.evaluate("document.activeElement.ariaLabel ?? ''").startswith(goal):
                page.keyboard.press(key)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Cut ctl cut 1 3")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("log")).to_contain_text("between broker 1 and broker 3 are dropped")
    assert cluster.broker(1)["faults"] == ["cut from broker 3"]


def test_users_text_stays_text_live_and_in_an_export(lab, site, page, tmp_path):
    lab.up("--set offsets.topic.num.partitions=1 --racks", shlex.quote(HOSTILE))
    lab.ctl("topic create t --assignment 1")
    lab.ctl("produce t", HOSTILE)
    lab.kcat("-G", HOSTILE, "-X", f"client.id={HOSTILE}", "-o", "beginning", "-e", "t")
    lab.ctl("record", tmp_path / "r.rec")
    lab.ctl("replay", tmp_path / "r.rec", "--html", tmp_path / "r.html")
    for url in (site.url, (tmp_path / "r.html").as_uri()):
        page.goto(url)
        expect(page.locator("p.told")).to_contain_text(HOSTILE)
        assert page.locator("img").count() == 0 and page.title() == "Brokerlab"


def test_a_mark_of_direction_is_spelled_out(lab, site, page):
    lab.up("--brokers 1 --set broker.rack=a\u202eb")
    page.goto(site.url)
    expect(page.locator("body")).to_contain_text(r"a\xe2\x80\xaeb")
    assert "\u202e" not in page.content()


def test_nine_brokers_and_fifty_partitions_fit_with_the_trouble_in_sight(lab, site, page):
    lab.up("--brokers 9 --set zookeeper.session.timeout.ms=3000")
    lab.ctl("topic create t --partitions 49")
    lab.ctl("topic create z --assignment 9")
    lab.ctl("kill 9")
    page.goto(site.url)
    expect(card(page, "z-0")).to_contain_text("OFFLINE")
    expect(page.get_by_role("article")).to_have_count(50)
    expect(card(page, "z-0")).to_be_in_viewport()
    assert page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]") == [1280, 720]


def test_a_viewer_only_looks_and_the_page_reconnects(cluster, page):
    first = Site(cluster)
    page.goto(f"http://{first.host}/")
    expect(page.get_by_text("View only")).to_be_visible()
    first.close()
    expect(page.get_by_role("alert")).to_contain_text("No connection")
    cluster.ctl("stop 2")
    Site(cluster, "--port", first.port)
    expect(card(page, "ftest-1")).to_contain_text("leader 3")
    expect(page.get_by_role("alert")).to_have_text("")


def test_a_replay_scrubs_offline_with_no_broker_running(cluster, page, tmp_path):
    for line in ("produce ftest --count 9", "kill 2", "settle", "produce ftest --count 9"):
        cluster.ctl(line)
    cluster.ctl("record", tmp_path / "r.rec")
    cluster.ctl("down --purge")
    cluster.ctl("replay", tmp_path / "r.rec", "--html", tmp_path / "r.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "r.html").as_uri())
    expect(card(page, "ftest-1")).to_contain_text("leader 3")
    expect(page.locator(".clients")).to_contain_text("18 acknowledged")

    slider = page.get_by_label("Moment")
    while "STALLED" not in card(page, "ftest-1").inner_text():
        assert slider.input_value() != "0"
        slider.press("ArrowLeft")
        page.evaluate("new Promise(requestAnimationFrame)")
    expect(card(page, "ftest-1")).to_contain_text("leader 2")
    expect(page.locator(".clients")).to_contain_text("9 acknowledged")
    page.get_by_role("button", name="Play").click()
    expect(card(page, "ftest-1")).to_contain_text("leader 3")
    assert len(requests) == 1

    server = cluster.spawn(cluster.command("replay", tmp_path / "r.rec"))
    page.goto(server.stdout.readline().strip())
    expect(card(page, "ftest-1")).to_contain_text("leader 3")


def test_kraft_mode_shows_the_votes_and_a_fenced_broker(lab, page):
    lab.up("--mode kraft --set broker.session.timeout.ms=2000")
    lab.ctl("topic create t --assignment 1:2 --config min.insync.replicas=2")
    page.goto(Site(lab).url)
    quorum = page.get_by_role("table")
    expect(quorum).to_contain_text("101active")
    act_on(page, "Controller 101", "Kill")
    lab.ctl("settle")
    winner = lab.get("controller")
    expect(quorum).to_contain_text(f"follows {winner}")
    expect(page.locator(".lanes")).to_contain_text("votes yes")
    act_on(page, "Broker 2", "Isolate")
    expect(page.get_by_role("listitem").filter(has_text="broker 2")).to_contain_text("fenced")
    expect(card(page, "t-0")).to_contain_text("ISR 1 · ELR 2")
    lab.ctl("kill", winner)
    expect(page.locator(".alerts")).to_contain_text("No controller is active")
