"""The most that a machine can do: loopback TCP and appends to files, with no protocol at all."""

import os
import socket
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

CHUNK = 1 << 20


def scratch_file(mebibytes):
    file, chunk = tempfile.TemporaryFile(buffering=0), b"x" * CHUNK
    for _ in range(mebibytes):
        file.write(chunk)
    return file


def touch_memory(mebibytes):
    """A virtual machine's host takes back free pages, and whoever is next to use them pays."""
    scratch_file(mebibytes + 256).close()


def connection():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return socket.create_connection(listener.getsockname()), listener.accept()[0]


def forward(file, start, end, to):
    while start < end:
        start += os.sendfile(to.fileno(), file.fileno(), start, end - start)


def store(source, size, followers=()):
    """Appends what arrives to a new file, and sends it on from there. Returns when that ended."""
    buffer = memoryview(bytearray(CHUNK))
    with source, tempfile.TemporaryFile(buffering=0) as file:
        for start in range(0, size, CHUNK):
            assert source.recv_into(buffer, CHUNK, socket.MSG_WAITALL) == CHUNK
            file.write(buffer)
            for follower in followers:
                forward(file, start, start + CHUNK, follower)
        return time.monotonic()


def three_copies(mebibytes):
    """MiB a second from a client, through a leader, to two followers."""
    size, chunk = mebibytes * CHUNK, b"x" * CHUNK
    (client, leader), *links = connection(), connection(), connection()
    touch_memory(3 * mebibytes)
    with ThreadPoolExecutor(3) as pool, client, links[0][0], links[1][0]:
        began = time.monotonic()
        copies = [pool.submit(store, leader, size, [near for near, _ in links])]
        copies += [pool.submit(store, far, size) for _, far in links]
        for _ in range(mebibytes):
            client.sendall(chunk)
        return mebibytes / (max(copy.result() for copy in copies) - began)


def one_copy(mebibytes):
    """MiB a second from a file in the page cache to a new one."""
    leader, follower = connection()
    with ThreadPoolExecutor(1) as pool, leader, scratch_file(mebibytes) as file:
        os.sync()
        touch_memory(mebibytes)
        began = time.monotonic()
        copy = pool.submit(store, follower, mebibytes * CHUNK)
        forward(file, 0, mebibytes * CHUNK, leader)
        return mebibytes / (copy.result() - began)
