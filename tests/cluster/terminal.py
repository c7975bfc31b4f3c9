"""A pseudo-terminal with a program in it, for the parts of ctl that want a keyboard."""

import fcntl
import os
import re
import select
import struct
import subprocess
import termios

from harness import wait_for

ESCAPE = re.compile(r"\x1b(?:\[[0-9;?]*[A-Za-z]|[=>]|\(B)")
ROW = re.compile(r"\x1b\[(\d+);1H")
TAKE_SCREEN, RETURN_SCREEN = "\x1b[?1049h", "\x1b[?1049l"


class Terminal:
    def __init__(self, command, environment, columns=80, rows=24, kind="xterm"):
        self.master, self.slave = os.openpty()
        self.resize(columns, rows)
        self.modes_before = termios.tcgetattr(self.slave)
        self.received = b""
        self.child = subprocess.Popen(
            ["setsid", "--ctty", *map(str, command)],
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            env=environment | {"TERM": kind},
        )

    def resize(self, columns, rows):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def output(self):
        while select.select([self.master], [], [], 0)[0]:
            self.received += os.read(self.master, 65536)
        return self.received.decode(errors="replace")

    def owns_screen(self):
        output = self.output()
        return output.rfind(TAKE_SCREEN) > output.rfind(RETURN_SCREEN)

    def text(self):
        """The alternate screen while it is in use, and else all that was printed since."""
        if not self.owns_screen():
            return ESCAPE.sub("", self.output().rpartition(RETURN_SCREEN)[2]).replace("\r", "")
        parts = ROW.split(self.output().rpartition(TAKE_SCREEN)[2])
        rows = dict(zip(map(int, parts[1::2]), parts[2::2], strict=True))
        return "\n".join(ESCAPE.sub("", rows[row]) for row in sorted(rows))

    def see(self, *parts):
        """Waits until they all show at once."""
        try:
            return wait_for(lambda: all(part in self.text() for part in parts) and self.text())
        except AssertionError:
            raise AssertionError(f"{parts} did not show in:\n{self.text()}") from None

    def type(self, keys):
        os.write(self.master, keys.encode())

    def prompted(self):
        """Waits for the shell's prompt, and until its line editor reads single keys."""
        wait_for(
            lambda: (
                self.text().endswith("> ") and not termios.tcgetattr(self.slave)[3] & termios.ICANON
            ),
            "the shell's prompt",
        )

    def enter(self, keys):
        """Types a line at the shell, and returns what was printed up to the next prompt."""
        self.prompted()
        start = len(self.text())
        self.type(keys + "\r")
        wait_for(lambda: "\n" in self.text()[start:], "the line's echo")
        self.prompted()
        return self.text()[start:]

    def finish(self):
        """The exit status, once the terminal is seen to be as it was found."""
        wait_for(lambda: self.output() is not None and self.child.poll() is not None, "the end")
        assert not self.owns_screen()
        assert self.output().rfind("\x1b[?25h") >= self.output().rfind("\x1b[?25l")
        assert termios.tcgetattr(self.slave) == self.modes_before
        return self.child.returncode

    def close(self):
        self.child.kill()
        self.child.wait()
        os.close(self.master)
        os.close(self.slave)
