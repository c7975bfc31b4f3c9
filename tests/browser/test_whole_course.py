"""Each lesson and challenge in the file's WebAssembly, under Node, and its link in native code."""

import json
import subprocess
from pathlib import Path

import pytest
from harness import BIN

WEBASSEMBLY = ["node", Path(__file__).with_name("lines.cjs"), BIN.parent / "browser/lab.js"]
NATIVE = [BIN / "portable-lesson"]


class PortableLab(subprocess.Popen):
    def __init__(self, command):
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.news = {}

    def ask(self, path, **values):
        print(json.dumps({"path": path, "values": values}), file=self.stdin, flush=True)
        answer = json.loads(self.stdout.readline())
        self.news |= json.loads(self.stdout.readline().strip() or "{}")
        assert path == "/lessons" or answer["done"], (path, values, answer)
        return answer

    def play(self, name, mode):
        self.ask("/lesson/start", name=name, mode=mode, seed="1")
        self.ask("/skip")
        while (lesson := self.news["lesson"]) and lesson["waiting_for"] != "close":
            assert lesson["waiting_for"] != "choice", (name, lesson["cues"][-1])
            self.ask("/lesson/reply", prompt=str(lesson["prompt"]), answer="")
            self.ask("/skip")
        if not lesson:
            assert self.news["challenge"]["open"], name
            self.ask("/command", line="status")  # A link with no command would run on when opened.

    def run_in(self, link):
        self.ask("/link/open", text=link)
        assert self.news["time"]["paused"]
        return {part: self.news[part] for part in ("lesson", "challenge", "scene")}


@pytest.mark.parametrize("mode", ["zookeeper", "kraft"])
def test_each_item_is_played_and_its_link_shows_the_same_natively(mode):
    with PortableLab(WEBASSEMBLY) as portable, PortableLab(NATIVE) as native:
        items = [each for each in portable.ask("/lessons") if mode in each["modes"]]
        assert len(items) > 30
        for item in items:
            portable.play(item["name"], mode)
            link = portable.ask("/link")["text"]
            assert portable.run_in(link) == native.run_in(link), item["name"]
