"""Does what the manual says, and checks what it is said to print.

A page's `sh` and `console` blocks run in order, in one shell. In `sh`, a comment is a part of what
its command prints. In `console`, the lines below a `$` are. In both, `...` stands for anything.
A block that begins with a comment such as `# shop.py` is saved as that file, for those commands.
"""

import os
import re
import sys
from functools import cache

import pytest
from harness import BIN, ROOT, run

PAGES = {path.name: path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# ([\w-]+\.\w+)\n")
MARK = "-- next command --"
MAKEFILES = [ROOT / "Makefile", *ROOT.glob(".make/*.mk"), *ROOT.glob("tests/**/*.mk")]


def blocks(page, *languages):
    found = BLOCK.findall(page)
    return [(kind, text) for kind, text in found if kind in languages and not FILE_NAME.match(text)]


def steps(page):
    """Each command, with the lines that it is said to print."""
    found = []
    for language, text in blocks(page, "sh", "console"):
        if re.search(r"^(sudo )?make\b", text, re.MULTILINE):
            continue  # `make test-install` does these.
        for line in text.splitlines():
            if language == "sh":
                command, *said = re.split(r" +# ", line, maxsplit=1)
                found.append((command, said))
            elif line.startswith("$ "):
                found.append((line[2:], []))
            else:
                found[-1][1].append(line)
    return found


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if steps(page)])
def test_the_commands_of_a_page_print_what_it_says(lab, tmp_path, name):
    commands, claims = zip(*steps(PAGES[name]), strict=True)
    lines = [f"{command}\necho '{MARK}'" for command in commands]
    for _, text in BLOCK.findall(PAGES[name]):
        if file_name := FILE_NAME.match(text):
            (tmp_path / file_name[1]).write_text(text)
    for number, (_, program) in enumerate(blocks(PAGES[name], "python")):
        (tmp_path / f"{number}.py").write_text(program)
        lines.append(f"{sys.executable} {number}.py | grep -x safe")
    # The manual's `python3` must be the one that has the client libraries.
    path = f"{BIN}:{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
    settings = {"PATH": path, "BROKERLAB_DIR": str(lab.folder)}
    script = "exec 2>&1\n" + "\n".join(lines)
    printed = run(
        ["bash", "-eo", "pipefail", "-c", script], env=os.environ | settings, cwd=tmp_path
    )
    for command, said, output in zip(commands, claims, printed.stdout.split(MARK), strict=False):
        parts = [" ".join(part.split()) for line in said for part in line.split("...")]
        pattern = ".*".join(map(re.escape, parts))
        assert re.search(pattern, " ".join(output.split())), f"{command}\n{output}"


@pytest.mark.parametrize("script", [text for _, text in blocks("\n".join(PAGES.values()), "lab")])
def test_a_script_of_the_manual_holds(tmp_path, script):
    (tmp_path / "example.lab").write_text(script)
    assert '"passed":true' in (
        run([BIN / "ctl", "run", tmp_path / "example.lab", "--timing", "fast", "--json"]).stdout
    )


@cache
def help_for(*words):
    return run([BIN / "ctl", *words, "--help"]).stdout


def test_every_command_option_and_target_that_is_mentioned_exists():
    makefiles = "\n".join(x.read_text() for x in MAKEFILES)
    mentions = 0
    for name, page in PAGES.items():
        code = [line for _, text in BLOCK.findall(page) for line in text.splitlines()]
        for line in code + re.findall(r"`([^`\n]+)`", BLOCK.sub("", page)):
            if target := re.match(r"(?:sudo )?make ([a-z-]+)\b(?![/=])", line):
                assert re.search(rf"^{target[1]}:", makefiles, re.MULTILINE), f"{name}: {line}"
            if command := re.match(r"(?:\$ )?ctl ([a-z]+)(?: ([a-z]+))?", line):
                mentions += 1
                text = help_for(*filter(None, command.groups()))
                options = re.findall(r"(?<![\w-])--[a-z-]+", line.partition("  ")[0])
                assert not [each for each in options if each not in text], f"{name}: {line}"
    assert mentions > 100
