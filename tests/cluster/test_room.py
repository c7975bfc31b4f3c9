"""What a viewer of `ctl web --share` can do, and what a viewer cannot."""

import json
import socket

import pytest
from harness import wait_for
from room import Voter, crowd_of_viewers, shared_site


def act(site, path, **query):
    status, text = site.request("POST", path, {"X-Brokerlab-Token": site.token}, **query)
    assert status == 200, text
    return text


def next_prompt(site, after=0):
    def waiting():
        lesson = site.state()["lesson"]
        return lesson and lesson["waiting_for"] and lesson["prompt"] > after and lesson

    return wait_for(waiting, "the next prompt", 60)


def next_question(site, after=0):
    while (lesson := next_prompt(site, after))["waiting_for"] != "prediction":
        after = lesson["prompt"]
        act(site, "/lesson/reply", prompt=after)
    return lesson["prompt"]


@pytest.fixture
def site(lab, tmp_path):
    site = shared_site(lab, tmp_path)
    act(site, "/lesson/start", name="vote")
    site.prompt = next_question(site)
    yield site
    site.close()


def test_a_voter_answers_once_within_limits_and_does_nothing_else(site):
    ann, ben = Voter(site), Voter(site)
    poll = ann.polls()[0]["id"]
    assert ann.vote("banana") == (400, "That was not understood. Give a broker id, or none.\n")
    assert ann.vote("2" + " " * 60)[0] == 413
    assert ann.vote("2", headers={"Content-Length": "1000000000"})[0] == 413
    assert ann.vote("2", headers={"Origin": "http://other.example"})[0] == 403
    assert site.students.request("POST", "/vote", voter="ann", poll=poll, answer="2")[0] == 400
    assert [ann.vote(answer)[0] for answer in ("3", "three", "2")] == [200, 200, 409]
    for path in ("/room/tally", "/room/csv", "/lesson/reply", "/lesson/close", "/command"):
        assert site.students.request("POST", path, poll=poll, prompt=site.prompt)[0] == 403
        assert site.students.request("GET", path, poll=poll, prompt=site.prompt)[0] == 404
    assert site.state()["room"]["polls"] == [
        {"id": poll, "line": 4, "stage": "open", "votes": 1, "tally": []}
    ]

    act(site, "/lesson/reply", prompt=site.prompt)  # The teacher goes on without the tally.
    next_prompt(site, site.prompt)
    assert ben.vote("2") == (409, "This question is closed.\n")
    next_question(site, site.prompt)
    assert ben.vote("a", poll)[0] == 409
    act(site, "/room/tally", poll=poll)  # A late click.
    assert ben.vote("a")[0] == 200
    act(site, "/lesson/close")
    assert ben.polls() == []
    assert act(site, "/room/csv").splitlines()[-2:] == [
        '"A vote",2,"What does acks=all wait for?","a) A majority",1,',
        '"A vote",2,"What does acks=all wait for?","b) The <b>ISR</b>",0,',
    ]


def test_nothing_that_a_viewer_gets_tells_the_truth_early(site):
    act(site, "/lesson/reply", prompt=site.prompt)
    prompt = next_question(site, site.prompt)
    wrong, right = Voter(site), Voter(site)
    replies = [json.loads(wrong.vote("a")[1]), json.loads(right.vote("b")[1])]
    act(site, "/room/tally", poll=right.polls()[1]["id"])
    for poll in [reply["polls"][1] for reply in replies] + [wrong.polls()[1], right.polls()[1]]:
        assert (poll["truth"], poll["right"]) == (None, None)
    state = site.students.state()
    assert [row["right"] for row in state["room"]["polls"][1]["tally"]] == [None, None]
    for path in ("/", "/state", "/lessons", "/room", "/vote", "/vote/state"):
        status, text = site.students.request("GET", path)
        assert status == 200 and "Nobody else" not in text and site.token not in text
    act(site, "/lesson/reply", prompt=prompt)
    wait_for(lambda: "Nobody else" in site.students.request("GET", "/state")[1], "the answer")
    assert (wrong.polls()[1]["right"], right.polls()[1]["right"]) == (False, True)


def test_the_teachers_commands_run_while_viewers_hold_every_connection(site):
    with crowd_of_viewers(site):
        assert site.command("kill 3")["done"]
        assert site.state()["lesson"]["waiting_for"] == "prediction"
    assert Voter(site).vote("2")[0] == 200


def test_a_request_that_never_ends_is_cut_off(site):
    with socket.create_connection(("127.0.0.1", site.students.port), 60) as viewer:
        viewer.sendall(b"POST /vote?answer=")
        with pytest.raises(ConnectionError):
            for _ in range(4000):
                viewer.sendall(b"x" * 65536)
    assert Voter(site).vote("2")[0] == 200


def test_the_address_for_the_class_is_checked(lab):
    assert "--share" in lab.ctl("web --address teacher.example", status=2).stderr
    assert "host name" in lab.ctl("web --share --address http://a/b", status=2).stderr
