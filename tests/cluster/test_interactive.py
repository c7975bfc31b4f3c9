"""run --present, predictions and the shell, driven through a pseudo-terminal."""

import os
import signal

import pytest
from harness import BIN, run, wait_for
from terminal import Terminal

LESSON = """lesson "Who takes over?"
section The cluster
say Broker 1 leads.
topic list
section The crash
ask "Who will lead?" leader:ftest-1
kill 2
expect leader:ftest-1 == 3 within 30session
say Broker 3 took over.
production Watch the ISR.
"""


@pytest.fixture
def open_terminal(lab, tmp_path):
    terminals = []

    def start(line, *words, **size):
        environment = os.environ | {"XDG_STATE_HOME": str(tmp_path / "state")}
        terminals.append(Terminal(lab.command(line, *words), environment, **size))
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.close()


@pytest.fixture
def present(cluster, open_terminal, tmp_path):
    def start(text, *words, **size):
        (tmp_path / "s.lab").write_text(text)
        return open_terminal("run --present", tmp_path / "s.lab", *words, **size)

    return start


def test_a_presentation_takes_a_step_for_each_key_with_the_clock_frozen(cluster, present):
    terminal = present(LESSON)
    terminal.see("Who takes over?", "FROZEN", "Space: go on")
    terminal.type(" ")
    terminal.see("(1/2)", "Broker 1 leads.", "$ ctl topic list", "Space: run it")
    terminal.type("\r")
    terminal.see("\nftest\n", "Space: go on")
    terminal.type("\x1b[6~")
    assert "Broker 1 leads" not in terminal.see("(2/2)", "Q: Who will lead?", "Your prediction")
    terminal.type("1\x7fBroker 3\r")
    terminal.see("$ ctl kill 2", "2 running", "Space: run it")
    assert cluster.broker(2)["process"] == "running"
    terminal.type(" ")
    terminal.see("2 DOWN", "ENDING", "STALLED", "wait for the cluster", "Space: run it")
    assert cluster.status()["frozen"]
    terminal.type(" ")
    terminal.see("You were right.", "Broker 3 took over.", "NO SESSION", "Space: go on")
    for heading in ("Watch the ISR.", "kill -KILL"):
        terminal.type(" ")
        terminal.see(heading, "Space: go on")
    terminal.type(" ")
    assert terminal.finish() == 0
    assert not cluster.status()["frozen"]


def test_the_state_moves_beside_the_story_when_the_window_grows(present):
    terminal = present("say Look.\n")
    assert "| " not in terminal.see("Look.", "1 running")
    terminal.resize(120, 35)
    # A frame is drawn from the top, and can be read before its last row has come.
    wait_for(lambda: len(terminal.text().splitlines()) == 35, "a whole frame")
    assert max(map(len, terminal.see("| 1 running", "Space").splitlines())) == 120


def test_narration_that_overflows_is_paged_and_not_skipped(cluster, present):
    terminal = present("".join(f"say Line {n}.\n" for n in range(20)) + "kill 3\n")
    assert "Line 19." not in terminal.see("Line 0.", "Space: more")
    terminal.type(" ")
    terminal.see("Line 19.", "Space: run it")
    assert cluster.get("live") == "1,2,3"


def test_the_teacher_goes_to_the_shell_and_back_and_retries_a_line(cluster, present):
    terminal = present("expect live == 1,2\nsay Done.\n")
    terminal.see("Space: run it")
    terminal.type(" ")
    terminal.see("FAILED", "r: try it again")
    terminal.type("s")
    terminal.see("ctl (frozen)> ")
    terminal.enter("kill 3")
    assert "expire" in terminal.enter("step")
    terminal.enter("thaw")
    terminal.type("exit\r")
    terminal.see("3 DOWN", "FROZEN", "r: try it again")
    terminal.type("r")
    terminal.see("Space: run it")
    terminal.type(" ")
    terminal.see("ok: live is 1,2", "Done.", "Space: go on")
    terminal.type(" ")
    assert terminal.finish() == 0


@pytest.mark.parametrize("way", ["q", "\x03", signal.SIGTERM])
def test_leaving_at_a_prompt_restores_the_terminal_and_the_clock(cluster, present, way):
    terminal = present("kill 3\n")
    terminal.see("Space: run it")
    terminal.type(way) if isinstance(way, str) else terminal.child.send_signal(way)
    assert terminal.finish() == 130
    assert not cluster.status()["frozen"] and cluster.broker(3)["process"] == "running"


def test_a_wait_counts_down_and_even_a_crash_restores_the_terminal(present):
    terminal = present("wait 1h\n")
    terminal.see("Space: run it")
    terminal.type(" ")
    terminal.see("Waiting for", "s left)")
    terminal.child.send_signal(signal.SIGABRT)
    assert terminal.finish() == -signal.SIGABRT


def test_a_plain_run_at_a_terminal_waits_for_a_prediction(cluster, open_terminal, tmp_path):
    (tmp_path / "s.lab").write_text(LESSON)
    terminal = open_terminal("run", tmp_path / "s.lab")

    def pass_headings(*counts):
        for count in counts:
            wait_for(lambda n=count: terminal.text().count("(Enter goes on") == n, "a prompt")
            terminal.type("\r")

    pass_headings(1, 2)
    terminal.see("Type your prediction")
    wait_for(lambda: cluster.status()["frozen"], "the clock to freeze")
    terminal.type("1\r")
    terminal.see("A: The leader of ftest-1 is broker 3. You said '1'.")
    pass_headings(3, 4, 5)  # The last one offers the steps on Kafka.
    assert terminal.finish() == 0


def test_the_shell_completes_recalls_and_survives_control_c(cluster, open_terminal):
    terminal = open_terminal("shell")
    assert "\n2,3,1\n" in terminal.enter("get repl\tft\t1")
    assert "\n2,3,1\n" in terminal.enter("\x1b[A")
    assert "Did you mean 'kill'?" in terminal.enter("kil 3")
    terminal.enter("kill 3 \\")
    terminal.enter("")  # As Ctrl-C does, this drops the command.
    assert "Try: ctl topic list" in terminal.enter("kafka-topics.sh \\") + terminal.enter("--list")
    assert cluster.broker(3)["process"] == "running"
    assert "\n3\n" in terminal.enter("$ ctl Get \u201cleader:ftest-2\u201d")
    terminal.type("wait 1h\r")
    terminal.see("Waiting for")
    terminal.type("\x03")
    terminal.see("Interrupted.")
    terminal.prompted()
    terminal.type("\x04")
    assert terminal.finish() == 0
    assert "Waiting" not in open_terminal("shell").enter("\x1b[A\x1b[A")
    assert cluster.get("live") == "1,2,3"


def test_what_was_typed_is_saved_as_a_script_that_runs(cluster, open_terminal, tmp_path):
    saved = tmp_path / "typed.lab"
    terminal = open_terminal("shell")
    for line in ("let v = get leader:ftest-1", "kil 2", "kill $v", "kill 9", "expect live == 7"):
        terminal.enter(line)
    cluster.ctl("settle")
    terminal.enter("expect leader:ftest-1 == 3")
    saved.write_text("mine")
    assert "exists" in terminal.enter(f"save {saved}") and saved.read_text() == "mine"
    terminal.enter(f"save {saved} --force")
    lines = saved.read_text().splitlines()
    assert "topic create ftest --assignment 1:2:3,2:3:1,3:1:2" in lines
    typed = ["let v = get leader:ftest-1", "kill $v", "fails kill 9", "expect leader:ftest-1 == 3"]
    assert [line for line in lines if line != "settle"][-4:] == typed
    assert "ok: leader:ftest-1 is 3" in run([BIN / "ctl", "run", saved]).stdout


def test_a_shell_that_reads_a_pipe_goes_on_after_a_failure_and_reports_it(cluster):
    result = cluster.ctl("shell", stdin="kill 9\r\nget live --json\n", status=1)
    assert result.stdout == '{"fact":"live","value":[1,2,3]}\n'
    assert "1 line failed." in result.stderr


def test_watch_follows_the_cluster_and_has_keys_for_faults_and_the_clock(cluster):
    assert "needs a terminal" in cluster.refused("watch", status=2)
    terminal = Terminal(cluster.command("watch"), os.environ)
    try:
        terminal.see("ftest-1", "CONTROLLER 1", "Broker 1: Kill")
        terminal.type("f")
        terminal.see("FROZEN")
        terminal.type("2k")
        terminal.see("$ ctl kill 2", "2 DOWN", "ENDING", "STALLED")
        terminal.type("n")
        terminal.see("NO SESSION", "UNDER-REPLICATED")
        terminal.type("f")
        wait_for(lambda: not cluster.status()["frozen"], "the thaw")
        terminal.type("-")
        terminal.see("SLOWED")
        assert max(map(len, terminal.text().split("\n"))) <= 80
        terminal.type("q")
        assert terminal.finish() == 0
    finally:
        terminal.close()


TINY_SIZES = [(0, 0), (1, 1), (2, 1), (5, 3), (80, 1)]


@pytest.mark.parametrize("columns, rows", TINY_SIZES)
def test_the_shell_edits_lines_that_outgrow_a_tiny_terminal(open_terminal, columns, rows):
    terminal = open_terminal("shell", columns=columns, rows=rows)
    terminal.prompted()
    for turn, size in enumerate([(columns, rows), (1, 1), (80, 24), (2, 2)]):
        terminal.type("x" * 200)
        wait_for(lambda: terminal.output().endswith("xx"), "the line's echo")
        terminal.resize(*size)
        # To the start, an insertion, to the end, a redraw, the line before, and all of it erased.
        terminal.type("\x01世界\x05ab\x0c\x10\x05ab\x15" + f"let n = {turn}\r")
        terminal.type("say turn$n\r")
        wait_for(lambda turn=turn: f"turn{turn}" in terminal.output(), "the line to be run")
        terminal.prompted()
    terminal.type("exit\r")
    assert terminal.finish() == 0


def test_ctrl_c_in_a_search_of_the_history_does_not_end_the_shell(open_terminal):
    terminal = open_terminal("shell")
    terminal.prompted()
    terminal.type("\x12")
    terminal.see("bck:")
    terminal.type("\x03")
    assert "still here" in terminal.enter("say still here")


def test_watch_and_the_presenter_draw_at_any_size(present, open_terminal):
    for start, last in ((lambda: open_terminal("watch"), 0), (lambda: present(LESSON), 130)):
        terminal = start()
        wait_for(terminal.owns_screen, "the first frame")
        for size in TINY_SIZES:
            for columns, rows in ((150, 50), size):
                drawn = len(terminal.output())
                terminal.resize(columns, rows)
                last_row = f"\x1b[{max(rows, 6) if rows else 24};1H"
                wait_for(
                    lambda t=terminal, d=drawn, r=last_row: r in t.output()[d:],
                    f"a frame of {columns}x{rows}",
                )
        terminal.type("q")
        assert terminal.finish() == last


def test_the_presenter_uses_the_sequences_of_the_terminal_that_term_names(present):
    # A VT52 moves its cursor with ESC Y, and its right arrow sends ESC C.
    terminal = present(LESSON, kind="vt52")
    wait_for(lambda: "Space: go on" in terminal.output(), "the first prompt")
    terminal.type("\x1bC")
    wait_for(lambda: "Space: run it" in terminal.output(), "the second prompt")
    assert "\x1bY" in terminal.output() and not terminal.owns_screen()


def test_a_terminal_that_terminfo_does_not_list_is_treated_as_an_xterm(present):
    terminal = present(LESSON, kind="no-such-terminal")
    terminal.see("Space: go on")
    terminal.type("\x1bOC")
    terminal.see("Space: run it")
    assert terminal.owns_screen()


def test_the_shell_completes_a_word_that_has_wide_characters(lab, open_terminal):
    lab.ctl("up --brokers 2 --racks 東京,東亜")  # The second characters begin with the same bytes.
    terminal = open_terminal("shell")
    terminal.enter("pause rack:\t京\t")
    assert [lab.broker(each)["process"] for each in (1, 2)] == ["paused", "running"]


def test_events_are_wrapped_between_words_only_at_a_terminal(cluster, open_terminal):
    lines = cluster.ctl("events").stdout.splitlines()
    assert max(map(len, lines)) > 80
    shown = open_terminal("events").see(*lines[-1].split()[:1])
    assert max(map(len, shown.splitlines())) < 80
