"""A client of ZooKeeper's protocol that hides nothing: it never pings, retries or reconnects."""

import socket
import struct
from collections import namedtuple

CREATE, DELETE, EXISTS, GET, SET, GET_ACL, SET_ACL, CHILDREN, SYNC = range(1, 10)
PING, CHILDREN_AND_STAT, CHECK, MULTI, CREATE_AND_STAT = range(11, 16)
CHECK_WATCHES, REMOVE_WATCHES, CREATE_CONTAINER = 17, 18, 19
SET_WATCHES, EPHEMERALS, DESCENDANTS, ADD_WATCH, CLOSE = 101, 103, 104, 106, -11
EPHEMERAL, SEQUENTIAL, CONTAINER, WITH_TTL = 1, 2, 4, 5
MARSHALLING_ERROR, UNIMPLEMENTED, BAD_ARGUMENTS, NO_NODE = -5, -6, -8, -101
CREATED, DELETED, DATA_CHANGED, CHILDREN_CHANGED = 1, 2, 3, 4

Stat = namedtuple(
    "Stat", "czxid mzxid ctime mtime version cversion aversion owner length children pzxid"
)
Reply = namedtuple("Reply", "error value")


def number(value):
    return struct.pack(">i", value)


def text(value):
    if value is None:
        return number(-1)
    value = value.encode() if isinstance(value, str) else value
    return number(len(value)) + value


def texts(values):
    return number(len(values)) + b"".join(map(text, values))


def acl(permissions=31, scheme="world", who="anyone"):
    return number(1) + number(permissions) + text(scheme) + text(who)


# Each of these is a request: an operation and its body.
def create(path, data=b"", mode=0, op=CREATE, acls=None):
    return op, text(path) + text(data) + (acls or acl()) + number(mode)


def set_data(path, data, version=-1):
    return SET, text(path) + text(data) + number(version)


def with_number(op, path, value=-1):
    return op, text(path) + number(value)


def read(op, path, watch=False):
    return op, text(path) + bytes([watch])


def multi(*requests):
    parts = [struct.pack(">i?i", op, False, -1) + body for op, body in requests]
    return MULTI, b"".join(parts) + struct.pack(">i?i", -1, True, -1)


def set_watches(zxid, data=(), missing=(), children=()):
    return SET_WATCHES, struct.pack(">q", zxid) + texts(data) + texts(missing) + texts(children)


class Fields:
    def __init__(self, frame):
        self.frame, self.at = frame, 0

    def take(self, layout):
        values = struct.unpack_from(">" + layout, self.frame, self.at)
        self.at += struct.calcsize(">" + layout)
        return values

    def number(self):
        return self.take("i")[0]

    def text(self):
        size = self.number()
        return None if size < 0 else self.take(f"{size}s")[0]

    def names(self):
        return sorted(self.text().decode() for _ in range(self.number()))

    def stat(self):
        return Stat(*self.take("qqqqiiiqiiq"))

    def acls(self):
        return [(self.number(), self.text(), self.text()) for _ in range(self.number())]

    def results(self):
        results = []
        while not (header := self.take("i?i"))[1]:
            results.append((header[0], header[2], self.body(header[0])))
        return results

    def body(self, op):
        parts = {
            -1: [self.number],
            CREATE: [self.text],
            CREATE_AND_STAT: [self.text, self.stat],
            CREATE_CONTAINER: [self.text, self.stat],
            EXISTS: [self.stat],
            GET: [self.text, self.stat],
            SET: [self.stat],
            GET_ACL: [self.acls, self.stat],
            CHILDREN: [self.names],
            CHILDREN_AND_STAT: [self.names, self.stat],
            SYNC: [self.text],
            MULTI: [self.results],
            EPHEMERALS: [self.names],
            DESCENDANTS: [self.number],
        }.get(op, [])
        values = [part() for part in parts]
        return values[0] if len(values) == 1 else values


def endpoint(address):
    host, _, port = address.rpartition(":")
    return host, int(port)


def four_letters(address, word):
    with socket.create_connection(endpoint(address), 30) as connection:
        connection.sendall(word)
        return connection.makefile("rb").read().decode()


class Connection:
    """`like` is an earlier connection whose session it takes up. A timeout of 0 means expired."""

    def __init__(self, address, timeout_ms=30000, like=None, opened=None):
        self.socket = opened or socket.create_connection(endpoint(address), 30)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.input = self.socket.makefile("rb")
        self.events, self.xid, self.zxid = [], 0, like.zxid if like else 0
        session, password = (like.session, like.password) if like else (0, bytes(16))
        hello = struct.pack(">iqiq", 0, self.zxid, timeout_ms, session) + text(password) + b"\0"
        try:
            self.send_frame(hello)
            fields = self.receive_frame()
        except ConnectionError:
            self.drop()
            raise
        _, self.timeout_ms, self.session = fields.take("iiq")
        self.password = fields.text()

    def send_frame(self, frame):
        self.socket.sendall(text(frame))

    def receive_frame(self):
        size = self.input.read(4)
        if len(size) < 4:
            raise ConnectionError("The server has closed the connection")
        return Fields(self.input.read(struct.unpack(">i", size)[0]))

    def send(self, request):
        self.xid += 1
        self.send_frame(
            struct.pack(">ii", -2 if request[0] == PING else self.xid, request[0]) + request[1]
        )

    def receive(self, op):
        """The next reply. The notifications that come before it are added to `events`."""
        while True:
            fields = self.receive_frame()
            xid, zxid, error = fields.take("iqi")
            if xid == -1:
                kind, state = fields.take("ii")
                assert (zxid, error, state) == (-1, 0, 3)
                self.events.append((kind, fields.text().decode()))
                continue
            self.zxid = max(self.zxid, zxid)
            value = None if error else fields.body(op)
            assert fields.at == len(fields.frame), "The reply is too long"
            return Reply(error, value)

    def ask(self, request):
        self.send(request)
        return self.receive(request[0])

    def do(self, request):
        reply = self.ask(request)
        assert reply.error == 0, reply
        return reply.value

    def take_events(self):
        self.do((PING, b""))
        events, self.events = self.events, []
        return events

    def drop(self):
        self.input.close()
        self.socket.close()

    def close(self):
        self.do((CLOSE, b""))
        self.drop()
