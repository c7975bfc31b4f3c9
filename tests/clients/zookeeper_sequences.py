"""Sends the same random operations to real ZooKeeper and to our gateway, and compares all replies.

Three sessions work below a znode of the sequence's own. Zxids are compared by their order, since a
write that fails uses one only on ZooKeeper. A time is compared by the write that it belongs to.
"""

import random
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import zookeeper_wire as zk
from harness import free_port, wait_for

SESSIONS = 3
STEPS = 24
NAMES = ["a", "a", "b", "b", "a/a", "a/b", "b/a", "a/a/a", "é", "s-0000000000", "s-0000000001"]


@contextmanager
def real_zookeeper(kafka):
    """Its address. Containers are never collected, so that no timer decides a result."""
    with tempfile.TemporaryDirectory() as folder:
        port = free_port()
        settings = Path(folder, "zoo.cfg")
        settings.write_text(
            f"clientPort={port}\nclientPortAddress=127.0.0.1\ndataDir={folder}\ntickTime=3000\n"
            "admin.enableServer=false\nforceSync=no\npreAllocSize=1024\n"
        )
        command = ["java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
        command += ["-Dznode.container.checkIntervalMs=2000000000", "-cp", f"{kafka}/libs/*"]
        command += ["org.apache.zookeeper.server.ZooKeeperServerMain", settings]
        address = f"127.0.0.1:{port}"

        def serves():
            try:
                return "Mode" in zk.four_letters(address, b"srvr")
            except (TimeoutError, ConnectionError):
                return False

        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as jvm:
            try:
                wait_for(serves, "ZooKeeper", 120)
                yield address
            finally:
                jvm.kill()


def random_path(dice, root):
    return root if dice.random() < 0.15 else f"{root}/{dice.choice(NAMES)}"


def random_write(dice, root, is_in_multi):
    path, data = random_path(dice, root), dice.choice([None, b"", b"x", b"\0\xff" * 40])
    version = dice.choice([-1, -1, -1, 0, 0, 1, 2])
    kind = dice.choices(
        ["create", "odd", "set", "delete", "check"], [10, 1, 5, 5, 3 * is_in_multi]
    )[0]
    if kind == "create":
        mode = dice.choice([0, 0, 0, 1, 1, 2, 3, zk.CONTAINER])
        path = f"{root}/{dice.choice(['s-', '', 'a/s-'])}" if mode & zk.SEQUENTIAL else path
        op = dice.choice([zk.CREATE, zk.CREATE_AND_STAT])
        return zk.create(path, data, mode, zk.CREATE_CONTAINER if mode == zk.CONTAINER else op)
    if kind == "odd":
        bad = f"{root}/{dice.choice(['', '.', '..', chr(1), chr(0x85), chr(0xE000), '😀'])}"
        return dice.choice(
            [zk.create(bad), zk.set_data(bad, data), zk.create(path, acls=zk.number(0))]
        )
    if kind == "set":
        return zk.set_data(path, data, version)
    path = f"{root}/a" if path == root and kind == "delete" else path
    return zk.with_number(zk.DELETE if kind == "delete" else zk.CHECK, path, version)


def random_step(dice, root):
    """The name of its kind, and the request if it has one."""
    weights = {"write": 38, "multi": 12, "read": 32, "other": 6, "unwatch": 4, "reconnect": 5}
    kind = dice.choices([*weights, "close"], [*weights.values(), 2])[0]
    path = random_path(dice, root)
    if kind == "write":
        return kind, random_write(dice, root, False)
    if kind == "multi":
        return kind, zk.multi(*(random_write(dice, root, True) for _ in range(dice.randrange(4))))
    if kind == "read":
        op = dice.choice([zk.EXISTS, zk.EXISTS, zk.GET, zk.CHILDREN, zk.CHILDREN_AND_STAT])
        return kind, zk.read(op, path, dice.random() < 0.8)
    if kind == "other":
        op = dice.choice([zk.SYNC, zk.GET_ACL, zk.EPHEMERALS, zk.DESCENDANTS])
        return kind, (op, zk.text(path))
    if kind == "unwatch":
        op = dice.choice([zk.CHECK_WATCHES, zk.REMOVE_WATCHES])
        return kind, zk.with_number(op, path, dice.randint(1, 3))
    if kind == "reconnect":  # These are its watches, and another session's write while it is away.
        paths = [[random_path(dice, root) for _ in range(dice.randrange(3))] for _ in range(3)]
        return kind, (paths, random_write(dice, root, False))
    return kind, None


class Server:
    """One system, and what it has answered in the present sequence."""

    def __init__(self, address):
        self.address = address
        self.sessions = [zk.Connection(address, 60000) for _ in range(SESSIONS)]

    def play(self, root, steps):
        self.began_ms = time.time_ns() // 10**6 - 1
        self.owners = {0: None} | {each.session: n for n, each in enumerate(self.sessions)}
        self.zxids, self.times = set(), {}
        self.sessions[0].do(zk.create(root))
        seen = [self.take(*step) for step in steps]
        seen.append(self.clear_away(root))
        order = {zxid: rank for rank, zxid in enumerate(sorted(self.zxids))}
        return [self.comparable(each, order) for each in seen]

    def take(self, who, kind, request):
        session, reply = self.sessions[who], None
        if kind == "close":
            session.do((zk.CLOSE, b""))
            reply = sorted(session.events)
            session.drop()
            self.sessions[who] = zk.Connection(self.address, 60000)
            self.owners[self.sessions[who].session] = len(self.owners)
        elif kind == "reconnect":
            session.drop()
            reply = self.sessions[who - 1].ask(request[1])
            self.sessions[who] = zk.Connection(self.address, 60000, like=session)
            self.sessions[who].do(zk.set_watches(session.zxid, *request[0]))
        else:
            reply = session.ask(request)
        # The notifications that came before the reply, and then all that the step has caused.
        events = [list(self.sessions[who].events)]
        if kind in ("write", "multi", "close", "reconnect"):
            events += self.take_all_events()
        self.note_stats(reply)
        # ZooKeeper deletes a session's znodes in the order of a hash table.
        return reply, [sorted(each) for each in events] if kind == "close" else events

    def take_all_events(self):
        for session in self.sessions:
            session.send((zk.PING, b""))
        events = []
        for session in self.sessions:
            session.receive(zk.PING)
            events.append(session.events)
            session.events = []
        return events

    def clear_away(self, root):
        """Returns the whole tree that the sequence has left."""
        session, paths, tree = self.sessions[0], [root], []
        for path in paths:
            tree.append([path, session.do(zk.read(zk.GET, path))])
            paths += [f"{path}/{name}" for name in session.do(zk.read(zk.CHILDREN, path))]
        session.do(zk.multi(*(zk.with_number(zk.DELETE, path) for path in reversed(paths))))
        self.note_stats(tree)
        return tree, self.take_all_events()

    def note_stats(self, value):
        if isinstance(value, zk.Stat):
            self.zxids |= {value.czxid, value.mzxid, value.pzxid}
            for zxid, at in (value.czxid, value.ctime), (value.mzxid, value.mtime):
                assert self.began_ms <= at <= time.time_ns() // 10**6, value
                assert self.times.setdefault(zxid, at) == at, value
        elif isinstance(value, list | tuple):
            for item in value:
                self.note_stats(item)

    def comparable(self, value, order):
        if isinstance(value, zk.Stat):
            zxids = {name: order[getattr(value, name)] for name in ("czxid", "mzxid", "pzxid")}
            return value._replace(**zxids, ctime=0, mtime=0, owner=self.owners[value.owner])
        if isinstance(value, list | tuple):
            return [self.comparable(item, order) for item in value]
        return value


def compare(ours, theirs, seeds):
    """Takes two addresses. Returns counts of what was compared, and the first few differences."""
    servers, counts, differences = [Server(ours), Server(theirs)], Counter(), []
    for seed in seeds:
        dice, root = random.Random(seed), f"/sequence-{seed}"
        steps = [(dice.randrange(SESSIONS), *random_step(dice, root)) for _ in range(STEPS)]
        here, there = (server.play(root, steps) for server in servers)
        counts["sequences"] += 1
        for step, mine, other in zip([*steps, (0, "end", None)], here, there, strict=True):
            if mine != other:
                differences.append(f"seed {seed}: {step}\n    here:  {mine}\n    there: {other}")
                break
            counts["steps"] += 1
            counts["notifications"] += sum(map(len, other[1][1:] if step[1] != "end" else other[1]))
            counts["errors"] += step[1] not in ("close", "end") and other[0][0] != 0
            counts["reconnections"] += step[1] == "reconnect"
        if len(differences) == 5:
            break
    return counts, differences
