"""`ctl web --share` with a short lesson, and voters who do what the phone's page does."""

import contextlib
import json
import resource
import secrets
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

from web import Site

FIRST_QUESTION = "Which broker will lead?"
LESSON = f"""lesson "A vote"
up --controller 3
topic create t --assignment 1:2:3
ask "{FIRST_QUESTION}" leader:t-0
kill 1
expect leader:t-0 == 2 within 30session
ask "What does acks=all wait for?" --wrong "A majority" --right "The <b>ISR</b>" \\
  --because "Nobody else is waited for."
"""


def shared_site(lab, folder):
    """It has `vote_url`, and in `students` the site on the port that the class uses."""
    (folder / "course").mkdir()
    (folder / "course" / "vote.lab").write_text(LESSON)
    lab.ctl("course use", folder / "course")
    site = Site(lab, "--share", "--address", "127.0.0.1", simulated=True)
    site.vote_url = json.loads(site.request("GET", "/room")[1])["url"]
    site.students = site.shared()
    return site


class Voter:
    def __init__(self, site):
        self.site, self.id = site.students, secrets.token_hex(16)

    def polls(self):
        return json.loads(self.site.request("GET", "/vote/state", voter=self.id)[1])["polls"]

    def vote(self, answer, poll=None, headers=()):
        poll = poll or self.polls()[-1]["id"]
        return self.site.request("POST", "/vote", headers, voter=self.id, poll=poll, answer=answer)


def vote_all(voters, answers):
    with ThreadPoolExecutor(len(voters)) as pool:
        assert {status for status, _ in pool.map(Voter.vote, voters, answers)} == {200}


@contextlib.contextmanager
def crowd_of_viewers(site):
    """More viewers than the server has threads, or open files. None finishes its request."""
    resource.prlimit(site.process.pid, resource.RLIMIT_NOFILE, (256, 256))
    crowd = [socket.create_connection(("127.0.0.1", site.students.port)) for _ in range(400)]
    done = threading.Event()

    def send(data):
        for viewer in crowd:
            with contextlib.suppress(OSError):
                viewer.sendall(data)

    def keep_sending():
        while not done.wait(0.3):
            send(b"x")

    send(b"GET /vote/state HTTP/1.1\r\nX-Slow: ")
    sender = threading.Thread(target=keep_sending)
    sender.start()
    try:
        yield
    finally:
        done.set()
        sender.join()
        for viewer in crowd:
            viewer.close()
