"""Markers and the last stable offset, as the page draws them."""

from playwright.sync_api import expect


def test_a_log_shows_its_markers_and_its_last_stable_offset(lab, site, page):
    lab.up("--set transaction.state.log.num.partitions=1")
    lab.ctl("topic create orders --assignment 1:2:3")
    for ending in ("commit", "abort", "open"):
        lab.ctl(f"produce orders a b --transactional-id shop --end {ending}")
    page.goto(site.url)
    card = page.get_by_role("article", name="orders-0")
    expect(card).to_contain_text("last stable offset 6")
    expect(card.locator(".marker")).to_have_text(["C", "A"] * 3)
    expect(card.locator("em.stable").first).to_be_visible()
    lab.ctl("transaction commit shop")
    expect(card.locator(".marker")).to_have_text(["C", "A", "C"] * 3)
    expect(card.locator("em.stable")).to_have_count(0)
