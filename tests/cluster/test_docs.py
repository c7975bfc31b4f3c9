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


def declared_events():
    """The name of each kind, with its own facts. Facts that kinds share are under None."""
    headers = "".join(path.read_text() for path in ROOT.glob("brokerd/events/*.h"))
    kinds = {None: set()}
    for body in re.findall(r"^struct .*?^};", headers, re.MULTILINE | re.DOTALL):
        name = re.search(r'kName = "([a-z-]+)"', body)
        facts = re.findall(r'facts\.(?:field|word)\("([a-z_]+)"', body)
        kinds.setdefault(name and name[1], set()).update(facts)
    return kinds


def test_the_events_page_lists_just_the_declared_kinds_with_their_facts():
    section = PAGES[ROOT / "docs/events.md"].partition("## Kinds")[2]
    listed = {
        kind: set(re.findall(r"`([a-z_]+)`", facts))
        for kinds, facts in re.findall(r"^\| (`.*?) \|.*\|(.*)\|$", section, re.MULTILINE)
        for kind in re.findall(r"`([a-z-]+)`", kinds)
    }
    declared = declared_events()
    assert declared.pop(None) <= set(re.findall(r"`([a-z_]+)`", section))
    assert len(declared) > 80 and set(listed) == set(declared)
    assert {
        kind: facts - listed[kind] for kind, facts in declared.items() if facts - listed[kind]
    } == {}


def test_every_command_is_listed():
    overview = run([BIN / "ctl", "--help"]).stdout
    assert not missing(re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", overview, re.MULTILINE))


def anchors(text):
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_something_that_is_installed_with_the_manual():
    installed = {*PAGES, ROOT / "LICENSE", *ROOT.glob("docs/*.png"), *ROOT.glob("docs/*.webp")}
    for page, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            path = (page.parent / target).resolve() if target else page
            assert path in installed, f"{page.name}: {target}"
            assert not anchor or anchor in anchors(PAGES[path]), f"{page.name}: {target}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[ROOT / "README.md"]
    assert not [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme]
