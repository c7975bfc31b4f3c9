"""Drives a lab as a user does: through ctl and kcat. BROKERLAB_BUILD names the build to test."""

import json
import os
import random
import shlex
import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("BROKERLAB_BUILD", ROOT / "build")).resolve() / "bin"
SANITIZED = BIN.parent.name == "address"
COMMAND_SECONDS_MAX = 900 if SANITIZED else 120


def run(command, stdin=None, status=0, **options):
    """Runs it to its end, and asserts its exit status unless `status` is None."""
    command = [str(word) for word in command]
    result = subprocess.run(
        command,
        input=stdin or "",
        capture_output=True,
        text=True,
        errors="replace",
        timeout=COMMAND_SECONDS_MAX,
        **options,
    )
    assert status is None or result.returncode == status, (
        f"{shlex.join(command)}\nexited with {result.returncode}, not {status}\n"
        f"{result.stdout[-4000:]}\n{result.stderr[-4000:]}"
    )
    return result


def play_text(folder, text, *words, status=0):
    """Plays a script in a lab of its own, which may be a simulated one."""
    (folder / "script.lab").write_text(text)
    return run([BIN / "ctl", "run", folder / "script.lab", *words], status=status)


def wait_for(condition, what="a condition", seconds=20):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.01)
    return value


def free_port():
    """Reserved as ctl does it: below the ephemeral range, with a connection left in TIME_WAIT."""
    while True:
        address = ("127.0.0.1", random.SystemRandom().randrange(10000, 32768))
        with socket.socket() as listener:
            try:
                listener.bind(address)
            except OSError:
                continue
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.listen()
            with socket.create_connection(address):
                listener.accept()[0].close()
            return address[1]


def process_state(pid):
    """The kernel's letter for it, such as S or T. None if it has ended."""
    try:
        state = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return None
    return None if state in "ZX" else state


def processes_under(folder):
    """The live processes that have a path in `folder` on their command line."""
    pids = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if os.fsencode(folder) in (entry / "cmdline").read_bytes():
                pids.append(int(entry.name))
        except OSError:
            continue
    return pids


def keeper_of(folder):
    """The pid of the live keeper of the lab in `folder`, or None."""
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if (entry / "cmdline").read_bytes().endswith(b"ctl\0keeper\0"):
                chosen = (entry / "environ").read_bytes().partition(b"\0")[0]
                if chosen == b"BROKERLAB_DIR=" + os.fsencode(folder):
                    return int(entry.name)
        except OSError:
            continue
    return None


class Lab:
    """A lab in `folder`. Commands are given as a line, to which whole words can be added."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.children = []

    def command(self, line, *words):
        return [BIN / "ctl", "--lab", self.folder, *shlex.split(line), *words]

    def ctl(self, line, *words, stdin=None, status=0):
        return run(self.command(line, *words), stdin, status)

    def refused(self, line, *words, status=1):
        """The message of a command that must fail."""
        return self.ctl(line, *words, status=status).stderr

    def spawn(self, command, **options):
        """Starts a process beside the test. It is killed at the end if it still runs."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
        child = subprocess.Popen([str(word) for word in command], text=True, **pipes | options)
        self.children.append(child)
        return child

    def json(self, line, *words, **options):
        return json.loads(self.ctl(f"--json {line}", *words, **options).stdout)

    def up(self, *words):
        """The automatic leader balance is off, for it would fire in the middle of a slow test."""
        line = "up --timing fast --ports auto --set auto.leader.rebalance.enable=false"
        return self.ctl(f"{line} {' '.join(map(str, words))}")

    def get(self, fact):
        return self.ctl("get", fact).stdout.strip()

    def expect(self, line):
        return self.ctl(f"expect {line}")

    def script(self, text, *words, status=0):
        path = self.folder.parent / "script.lab"
        path.write_text(text)
        return self.ctl("run", path, *words, status=status)

    def by_hand(self, broker_id, address, log_dirs):
        """The command that starts a brokerd in this lab without ctl."""
        settings = self.folder.parent / "server.properties"
        settings.write_text(
            f"broker.id={broker_id}\nlisteners=PLAINTEXT://{address}\n"
            f"log.dirs={log_dirs}\nzookeeper.connect={self.folder}\n"
        )
        return [BIN / "brokerd", settings]

    def status(self):
        return self.json("status")

    def broker(self, broker_id):
        return next(each for each in self.status()["brokers"] if each["id"] == int(broker_id))

    def events(self, *words):
        return [json.loads(line) for line in self.ctl("events --json", *words).stdout.splitlines()]

    def kcat(self, *words, stdin=None, via=None, status=0):
        """`via` is the only bootstrap broker. By default they are those that run."""
        brokers = [self.broker(via)] if via is not None else self.status()["brokers"]
        running = [each for each in brokers if each["process"] == "running"] or brokers
        bootstrap = ",".join(each["address"] for each in running)
        return run(["kcat", "-b", bootstrap, *words], stdin, status)

    def post_mortem(self):
        parts = [self.ctl(line, status=None).stdout[-20000:] for line in ("status", "events")]
        for log in sorted(self.folder.glob("broker-*/server.log")):
            parts += [f"-- {log}", *log.read_text(errors="replace").splitlines()[-25:]]
        return "\n".join(parts)

    def clear_away(self):
        for child in self.children:
            child.kill()
            child.wait()
        self.ctl("down --purge", status=None)
        assert not processes_under(self.folder), "A process has outlived its lab"


def course(kind, mode=None):
    """The names of the lessons or of the challenges, in teaching order: all, or those of a mode."""
    words = ["--mode", mode] if mode else []
    items = json.loads(run([BIN / "ctl", "course", "list", "--json", *words]).stdout)
    return [item["name"] for item in items if item["kind"] == kind]
