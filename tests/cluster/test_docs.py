"""The manual against the source: what one has, the other has."""

import re

from harness import BIN, ROOT, run

PAGES = {path: path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
MANUAL = "\n".join(PAGES.values())


def missing(names):
    assert len(names) > 20
    return {name for name in names if not re.search(rf"(`|ctl ){re.escape(name)}\b", MANUAL)}


def test_every_setting_is_listed():
    table = (ROOT / "brokerd/config/config_keys.cpp").read_text()
    assert not missing(re.findall(r'(?:_key|per_topic)\(\s*"([a-z.]+)"', table))


def test_every_kind_of_event_is_listed():
    headers = "".join(path.read_text() for path in ROOT.glob("brokerd/events/*.h"))
    assert not missing(re.findall(r'kName = "([a-z-]+)"', headers))


def test_every_command_is_listed():
    overview = run([BIN / "ctl", "--help"]).stdout
    assert not missing(re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", overview, re.MULTILINE))


def anchors(text):
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_something_that_is_installed_with_the_manual():
    installed = {*PAGES, ROOT / "LICENSE", *ROOT.glob("docs/*.png")}
    for page, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            path = (page.parent / target).resolve() if target else page
            assert path in installed, f"{page.name}: {target}"
            assert not anchor or anchor in anchors(PAGES[path]), f"{page.name}: {target}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[ROOT / "README.md"]
    assert not [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme]
