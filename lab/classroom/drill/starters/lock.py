"""A lock to begin with. It works while nothing fails, and it fails `ctl drill --lock`.

Run it with:  ctl drill --lock -- python3 lock.py
It needs kazoo, which Debian and Ubuntu have as the package python3-kazoo.

Three copies of this program run at once. The one that has the lock writes to a shared resource
by printing its fencing token. The resource refuses a token that is lower than one it has accepted.
"""

import os
import sys
import time

from kazoo.client import KazooClient, KazooState


def on_change(state: str) -> None:
    # The lock was lost with the session. The drill starts the program again.
    if state == KazooState.LOST:
        os._exit(0)


def main(address: str) -> None:
    zookeeper = KazooClient(hosts=address)
    zookeeper.start()
    zookeeper.add_listener(on_change)
    lock = zookeeper.Lock("/lock")
    lock.acquire()

    # Every holder uses the same token, so the resource cannot tell an old holder from a new one.
    # The node of this holder is f"/lock/{lock.node}". What does its stat have that always rises?
    token = 1

    while True:
        print(token, flush=True)
        time.sleep(0.1)


if __name__ == "__main__":
    main(sys.argv[1])
