"""For each challenge: right answers other than its own, and what a student might well try in vain.

A semicolon ends a line. The cluster settles between commands, unless `wait 0s` is between them.
The first wrong answer is also graded on real processes. The mysteries have seed 1.
"""

from typing import NamedTuple


class Answers(NamedTuple):
    right: list
    wrong: list


ALONE_IN_ISR = "stop 2 3; produce t x; kill 1; start 2; settle"
# It works only where broker 2 becomes the controller, so not in KRaft mode.
BY_THE_CONTROLLERS_SETTING = (
    "stop 2 3; produce t x; kill 1; settle; start 2 --set unclean.leader.election.enable=true"
)
ZOMBIE = "isolate 1 --from peers,registry; settle"
CLICKS = "reassign clicks-0 2,3 --wait"
IN_TURN = "restart 1; settle; restart 2; settle; restart 3"
MOVES = "reassign orders-0 1,2,4; reassign orders-1 2,4,1; reassign orders-2 4,1,2"
RACK = "topic create orders --config min.insync.replicas="
SHOP = "produce orders x --transactional-id shop --timeout 10session"
TRANSFER = (
    "produce transfers a --partition 0 --transactional-id bank --end open --timeout 10session; "
    "produce transfers b --partition 1 --transactional-id bank --producer same"
)
UNCLEAN = "kill 2; start 3; settle; elect unclean transfers-1"

ANSWERS = {
    "free-the-readers": Answers(
        right=[f"restart 1; settle; transaction commit bank --timeout 10session; {SHOP}"],
        wrong=[
            f"{SHOP}; produce orders x --transactional-id bank",
            "transaction commit bank; restart 1",
            SHOP,
        ],
    ),
    "tear-a-transaction": Answers(
        right=[f"kill 3; settle; {TRANSFER}; {UNCLEAN}"],
        wrong=[
            f"{TRANSFER}; stop 3; {UNCLEAN}",
            f"stop 3; {TRANSFER} --end abort; {UNCLEAN}",
            f"stop 3; produce transfers a --partition 1 --transactional-id bank; {UNCLEAN}",
        ],
    ),
    "share-the-lead": Answers(
        right=[
            "elect preferred orders-1; reassign orders-2 3,2,1; settle; elect preferred orders-2",
            "elect preferred; reassign orders-2 3 --wait; reassign orders-2 3,1,2",
        ],
        wrong=[
            "elect preferred",
            "reassign orders-2 3,1,2 --wait",
            "reassign orders-2 3,1 --wait; elect preferred",
        ],
    ),
    "lose-a-write": Answers(
        right=[
            "kill 2 3; settle; produce t x --acks -1; stop 1; start 3; settle; elect unclean",
            BY_THE_CONTROLLERS_SETTING,
            f"{ALONE_IN_ISR}; elect unclean t-0; start all",
        ],
        wrong=[
            "produce t x; kill 1; settle",
            ALONE_IN_ISR,
            f"{ALONE_IN_ISR}; start 1",
            "produce t x; stop 2 3; kill 1; start 2; settle; elect unclean t-0",
            "produce t x; kill all",
        ],
    ),
    "make-a-duplicate": Answers(
        right=[
            "trap 1 Produce kill --after; produce payments x --timeout 20session",
            "trap 1 Produce hangup --after; produce payments x --acks 1 --timeout 10session",
        ],
        wrong=[
            "produce payments 100 100",
            "trap 1 Produce hangup; produce payments x --timeout 10session",
            "trap 1 Produce hangup --after; produce payments x --idempotence on --timeout 9session",
            "trap 1 Produce hangup --after; fails produce payments x --retries 0",
        ],
    ),
    "fool-a-producer": Answers(
        right=[
            f"{ZOMBIE}; produce t x --acks 1 --to 1",
            "isolate 1 --from peers; produce t x --acks 1 --to 1; wait 0s; "
            "isolate 1 --from registry",
            "split 1 2,3 --registry-with 2; settle; produce t x --acks 1 --to 1; heal",
        ],
        wrong=[
            "isolate 1 --from peers; produce t x --acks 1 --to 1; heal",
            f"{ZOMBIE}; produce t x --acks 1 --to 2; heal",
            f"produce t x --acks 1; settle; {ZOMBIE}; heal",
            "produce t x --acks 1; settle; isolate all --from clients",
            "produce t x --acks 1; settle; isolate all --from registry",
        ],
    ),
    "depose-a-leader": Answers(
        right=["stop 2", "kill leader:orders-0"],
        wrong=[
            "config topic orders unclean.leader.election.enable=true; elect preferred",
            "kill 2; settle; config topic orders min.insync.replicas=1",
            "kill 2 3",
            "stop 3",
        ],
    ),
    "survive-a-power-cut": Answers(
        right=["config topic ledger flush.messages=1 flush.ms=1000 min.insync.replicas=3"],
        wrong=[
            "config topic ledger flush.ms=0",
            "config topic ledger flush.messages=2",
            "config topic ledger flush.messages=5",
            "config topic ledger flush.messages=2 flush.ms=1",
            "config topic ledger min.insync.replicas=3",
            "config topic ledger segment.ms=1",
            "config topic ledger flush.messages=1 max.message.bytes=0",
        ],
    ),
    "survive-a-rack": Answers(
        right=[
            f"{RACK}2 --assignment 1:3:2:4,4:2:3:1",
            "topic create orders --partitions 6 --replication-factor 4; "
            "config topic orders min.insync.replicas=2",
        ],
        wrong=[
            f"{RACK}2 --replication-factor 3",
            f"{RACK}2 --assignment 1:2:3",
            f"{RACK}2 --assignment 1:2:4",
            f"{RACK}2 --assignment 1:2",
            f"{RACK}2 --assignment 1:3 --config unclean.leader.election.enable=true",
            f"{RACK}1 --replication-factor 4",
            f"{RACK}3 --replication-factor 4",
        ],
    ),
    "retire-a-broker": Answers(
        right=[
            f"start 4; {MOVES}",
            "reassign orders-0 1,2 --wait; start 4 --rack c; "
            + MOVES
            + "; settle; elect preferred",
        ],
        wrong=[
            "start 4",
            "start 4; reassign orders-0 1,2,4; reassign orders-1 2,4,1",
            "start 4; reassign orders-0 1,2; reassign orders-1 2,1; reassign orders-2 1,2",
            f"start 4; {MOVES}; settle; reassign orders-2 4,1,2,3",
        ],
    ),
    "patch-them-all": Answers(
        right=[
            f"{CLICKS}; {IN_TURN}",
            "restart 3; settle; reassign clicks-0 3 --wait; stop 2; start 2; settle; restart 1",
            "reassign clicks-0 1,2,3 --wait; restart 3; expect healthy == yes within 10lag; "
            "restart 2; expect healthy == yes within 10lag; restart 1",
        ],
        wrong=[
            f"{CLICKS}; restart all",
            f"{CLICKS}; restart 3; wait 0s; restart 1; settle; restart 2",
            "restart all",
            IN_TURN,
            "reassign clicks-0 3 --wait; stop 1 2; start 1 2; settle; reassign clicks-0 1 --wait; "
            "restart 3",
            f"{CLICKS}; restart 1; settle; restart 2",
            f"{CLICKS}; {IN_TURN}; settle; reassign orders-0 1,2 --wait",
        ],
    ),
    "save-the-rest": Answers(
        right=["config topic orders unclean.leader.election.enable=true; settle; start 3"],
        wrong=[
            "start 3",
            "elect unclean orders-0",
            "start 3; settle; config topic orders unclean.leader.election.enable=true",
        ],
    ),
    "mystery-timeouts": Answers(
        right=["fails metadata --via 3 --timeout 1session; answer BROKER=3"],
        wrong=["answer broker=4", "answer broker=1; answer broker=3"],
    ),
    "mystery-cut": Answers(
        right=["answer cut=Clients; answer broker=3"],
        wrong=["answer broker=3 cut=peers", "answer broker=2 cut=clients", "answer broker=3"],
    ),
    "mystery-replica": Answers(
        right=["answer cause=disk; heal 2; start all"],
        wrong=["answer cause=link; heal; start 2", "answer cause=disk; heal"],
    ),
    "mystery-loss": Answers(
        right=["audit orders; answer cause=zombie"],
        wrong=["answer cause=wipe", "answer cause=unclean"],
    ),
    "save-the-metadata": Answers(
        right=[
            "start 101 102; settle; start 103",
            "start 103; start 101; expect controller == 101 within 20session; start controllers",
        ],
        wrong=[
            "start 102 103; settle; start 101",
            "start controllers",
            "start 103; start 102; start 101",
            "start 101 103",
        ],
    ),
    "pick-the-survivor": Answers(
        right=[
            "start 1 2; stop 1; elect unclean; start 3 1",
            "start 2; elect unclean orders-0; start all",
        ],
        wrong=[
            "start 1 2 3",
            "start 2; settle; start 3; start 1",
            "start 1 2; settle; elect unclean orders-0; start 3",
            "start 3; settle; elect unclean orders-0; start 1 2",
            "start 2; settle; elect unclean orders-0",
        ],
    ),
    "mystery-quorum": Answers(
        right=["answer cause=pause; resume 102"],
        wrong=[
            "answer cause=links; resume 102 103",
            "answer cause=pause",
            "answer cause=pause; heal",
        ],
    ),
}
