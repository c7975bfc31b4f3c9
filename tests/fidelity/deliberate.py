"""The differences in replies that are meant. Each pattern is sought in a line such as this:

Fetch 12 new session: sessionId is 0 here, and 77 on Kafka
"""

from typing import NamedTuple


class Deliberate(NamedTuple):
    pattern: str
    difference: str
    reason: str


DELIBERATE = []
