"""`make install`, the man page and completion. `make test-install` tries whole packages."""

import os
import re
import shlex
import shutil

import pytest
from harness import BIN, ROOT, run
from terminal import Terminal


def make(*words):
    """With the programs as they are, and none of the flags of the make that runs the tests."""
    environment = {name: value for name, value in os.environ.items() if "MAKE" not in name}
    as_they_are = ["--old-file=all", f"--old-file={BIN}/ctl", f"BUILD={BIN.parent}"]
    return run(["make", "-C", ROOT, *as_they_are, *words], env=environment)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def commands():
    overview = run([BIN / "ctl", "--help"]).stdout
    return re.findall(r"^  (?!ctl)([a-z]+(?: [a-z]+)?)  ", overview, re.MULTILINE)


def test_install_gives_a_working_ctl_and_its_manual_and_uninstall_takes_only_that(tmp_path):
    prefix = tmp_path / "stage/opt/my tools"
    (prefix / "bin").mkdir(parents=True)
    (prefix / "bin/other").touch()
    places = f"DESTDIR={tmp_path}/stage", "PREFIX=/opt/my tools"
    make("install", *places)
    run([prefix / "bin/ctl", "run", "replicas", "--timing", "fast"])
    assert "share/doc/brokerlab/docs/teaching.md" in files_in(prefix)

    pages = {}
    for name in "ctl", "brokerd":
        shown = run(["man", "--warnings", "--local-file", prefix / f"share/man/man1/{name}.1"])
        assert not shown.stderr
        pages[name] = " ".join(shown.stdout.split())
    assert not [name for name in commands() if f"Example: ctl {name}" not in pages["ctl"]]
    assert "--brokers N How many (default 3)" in pages["ctl"]
    assert "Example: brokerd server.properties --override broker.id=2" in pages["brokerd"]

    make("uninstall", *places)
    assert files_in(prefix) == {"bin/other"} and not (prefix / "share/doc/brokerlab").exists()


def test_both_programs_name_one_release_and_every_help_has_an_example():
    said = [run([BIN / name, "--version"]).stdout for name in ("ctl", "brokerd")]
    release = re.fullmatch(r"ctl \(Brokerlab\) (\d+\.\d+\.\d+)\n", said[0])[1]
    assert said[1] == f"brokerd (Brokerlab) {release}\n"
    assert "Example: brokerd" in run([BIN / "brokerd", "--help"]).stdout
    for words in {*commands(), *(name.split()[0] for name in commands())}:
        assert f"Example:  ctl {words}" in run([BIN / "ctl", *words.split(), "--help"]).stdout


def test_without_apt_the_build_names_just_what_is_missing(tmp_path):
    for tool in "g++", "tr", "dirname":
        (tmp_path / tool).symlink_to(shutil.which(tool))
    command = [ROOT / ".make/require-packages", "g++", "libuv1-dev"]
    assert not run(command, env={"PATH": str(tmp_path)}).stderr
    said = run([*command, "python3-no-such"], env={"PATH": str(tmp_path)}, status=1).stderr
    assert "module no_such" in said and "uv.h" not in said
    said = run(command, env={"PATH": str(tmp_path), "CPPFLAGS": "-nostdinc"}, status=1).stderr
    assert "header uv.h (on Debian, in libuv1-dev)" in said


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_the_shell_completes_commands_options_and_what_is_in_the_lab(cluster, tmp_path, shell):
    shutil.copy(ROOT / "ctl/completion.zsh", tmp_path / "_ctl")
    command, set_up = {
        "bash": ("bash --norc", f"source {shlex.quote(str(ROOT))}/ctl/completion.bash"),
        "zsh": ("zsh -f", f"fpath=({tmp_path} $fpath); autoload compinit; compinit -u -D"),
    }[shell]
    settings = {"PATH": f"{BIN}:{os.environ['PATH']}", "HOME": str(tmp_path)}
    terminal = Terminal(command.split(), os.environ | settings, columns=400)
    try:
        terminal.type(f"{set_up}; echo $((6 * 7))0\r")
        terminal.see("420\n")
        terminal.type(f"ctl --lab {cluster.folder} exp\tlead\tftest-2 is 3 --j\t\r")
        terminal.see('"fact":"leader:ftest-2"')
        terminal.type(f"ctl --lab {cluster.folder} get config:f\tmin.insync.replicas --json\r")
        terminal.see('"fact":"config:ftest:min.insync.replicas"')
    finally:
        terminal.close()
