"""A client that misbehaves harms only itself: others are served, and the broker stays small."""

import contextlib
import gzip
import re
import resource
import socket
import struct
from pathlib import Path

import pytest
import raw
import zstandard

MIB = 1 << 20
UNKNOWN_SERVER_ERROR = -1


@pytest.fixture
def single(lab):
    lab.up("--brokers 1")
    lab.ctl("topic create t")
    return lab


def peak_memory(lab):
    status = Path(f"/proc/{lab.broker(1)['pid']}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) << 10


def assert_serves_others(lab):
    lab.ctl("produce t polite --timeout 30s")
    assert lab.kcat("-C", "-t", "t", "-o", "-1", "-e", "-q").stdout == "polite\n"


def test_a_thousand_connections_that_each_send_half_a_request(single):
    _, files_max = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (files_max, files_max))
    before = peak_memory(single)
    with contextlib.ExitStack() as stack:
        first = stack.enter_context(raw.connect(single, 1))
        whole = raw.request(raw.API_VERSIONS, 0)
        first.sendall(whole[:9])
        for _ in range(1000):
            connection = stack.enter_context(socket.create_connection(first.getpeername(), 30))
            connection.sendall(struct.pack(">i", 100 * MIB) + bytes(2000))
        assert_serves_others(single)
        assert peak_memory(single) - before < 100 * MIB
        first.sendall(whole[9:])
        assert raw.receive(first)[:2] == bytes(2)


def test_a_client_that_never_reads_its_replies(single):
    single.kcat("-P", "-t", "t", stdin="x" * 900_000)
    before = peak_memory(single)
    partitions = raw.array(struct.pack(">iqi", 0, 0, MIB))
    body = struct.pack(">iiiib", -1, 0, 0, MIB, 0) + raw.array(raw.string("t") + partitions)
    with raw.connect(single, 1) as connection:
        connection.settimeout(0.5)
        # It asks for terabytes. The broker stops reading, so the requests back up too.
        with pytest.raises(TimeoutError):
            for _ in range(5000):
                connection.sendall(raw.request(raw.FETCH, 4, body) * 1000)
        assert_serves_others(single)
        assert peak_memory(single) - before < 100 * MIB
        connection.settimeout(30)
        assert len(raw.receive(connection)) > 900_000


def zstd_zeros(size):
    """A frame of blocks that each say: 128 KiB of zeros."""
    block = (128 << 10) << 3 | 1 << 1
    blocks = (block.to_bytes(3, "little") + b"\0") * (size // (128 << 10) - 1)
    return b"\x28\xb5\x2f\xfd\x00\x58" + blocks + (block | 1).to_bytes(3, "little") + b"\0"


def test_a_small_batch_that_inflates_to_gigabytes_is_refused(single):
    def packed(codec, value_size):
        """One well-formed record of zeros, so that only its size can be held against it."""
        head = b"\0\0\0\x01" + raw.varint(value_size)
        head = raw.varint(len(head) + value_size + 1) + head
        if codec == "gzip":
            body = gzip.compress(bytes(MIB)) * (value_size // MIB)
            return raw.batch(gzip.compress(head) + body + gzip.compress(b"\0"), attributes=1)
        body = zstd_zeros(value_size)
        return raw.batch(zstandard.compress(head) + body + zstandard.compress(b"\0"), attributes=4)

    before = peak_memory(single)
    for codec, size in [("gzip", 128 * MIB), ("zstd", 2000 * MIB)]:
        assert raw.produce(single, 1, "t", 0, packed(codec, size))[0] == UNKNOWN_SERVER_ERROR
        assert raw.produce(single, 1, "t", 0, packed(codec, MIB))[0] == 0
    claims_4_gib = b"\xff\xff\xff\xff\x0f" + bytes(100)
    assert (
        raw.produce(single, 1, "t", 0, raw.batch(claims_4_gib, attributes=2))[0]
        == UNKNOWN_SERVER_ERROR
    )
    assert peak_memory(single) - before < 400 * MIB
    assert_serves_others(single)
