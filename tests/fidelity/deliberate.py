"""The differences in replies that are meant. Each pattern is sought in a line such as this:

Fetch 12 new session: sessionId is 0 here, and 77 on Kafka
"""

from typing import NamedTuple

from systems import KRAFT, ZOOKEEPER


class Deliberate(NamedTuple):
    pattern: str
    difference: str
    reason: str


# Where a lesson can rightly end in two ways, on either system.
RACES = [
    Deliberate(
        r"^quorum: line \d+: epoch:\S+ is [12] here, and [12] on Kafka",
        "In `quorum`, the leader epoch rises by one or by two",
        "Two brokers are killed together. It depends on whether the controller sees their sessions "
        "end in one look or in two.",
    ),
    Deliberate(
        r"^racks: line \d+: isr:legacy-\d+ is \[[34]\] here, and \[[34]\] on Kafka",
        "In `racks`, broker 3 or broker 4 stays in the ISR of an offline partition",
        "The two are killed together. It depends on whose session ends last.",
    ),
    Deliberate(
        r"^kraft-quorum: line \d+: (epoch|elr):\S+ is \[?[12]\]? here, and \[?[12]\]? on Kafka",
        "In `kraft-quorum`, a leader epoch rises by one or by two, and broker 1 or 2 is eligible",
        "The two are killed together. It depends on which is fenced first.",
    ),
    Deliberate(
        r"^kraft-isr-and-raft: line (3[6-9]|4\d): (epoch|elr):orders-0 ",
        "In `kraft-isr-and-raft`, the leader epoch and the eligible replica differ after two kills",
        "Brokers 1 and 2 are killed together. It depends on which is fenced first.",
    ),
    Deliberate(
        r"^kraft-(wiped-disk|eligible-limits): on Kafka: \S+ Expected isr:\S+ == 2,3 .* was none",
        "In `kraft-wiped-disk` and `kraft-eligible-limits`, Kafka may leave the partition offline "
        "where we elect the wiped broker. The checks after that are then not compared.",
        "Kafka elects it only if it has reported its new log folder before it is unfenced. Kafka "
        "often loses that race, and we never do.",
    ),
    Deliberate(
        r"^kraft-racks: line \d+: (elr:legacy-\d+ is \[[34]\] here, and \[[34]\]|epoch:legacy-)",
        "In `kraft-racks`, broker 3 or 4 stays eligible, and the leader epoch differs by one",
        "The two are killed together. It depends on which is fenced first.",
    ),
    Deliberate(
        r"^k05-\S+ line \d+: (leader|replicas):more-0 ",
        "In `k05-create-with-fenced-broker`, broker 2 or 3 is the first replica of the new topic",
        "The topic is placed at random.",
    ),
    Deliberate(
        r"^(k14-\S+|kraft-lost-metadata:) line \d+: (elr|epoch|leader):",
        "In `k14-lost-metadata` and `kraft-lost-metadata`, any broker is the last to be eligible",
        "All brokers exit together. It depends on which is fenced last.",
    ),
    Deliberate(
        r"^k18-\S+ line \d+: epoch:ftest-0 is [12] here, and [12] on Kafka",
        "In `k18-kill-two-combined-nodes`, a leader epoch rises by one or by two",
        "A new controller gives two dead brokers the same deadline. It depends on which it fences "
        "first.",
    ),
]

ERROR_SENTENCES = Deliberate(
    r"[eE]rrorMessage is ",
    "The sentence that goes with an error code",
    "It is for people. Ours are our own, and name the cause and the next step.",
)

WITH_ZOOKEEPER = [
    ERROR_SENTENCES,
    Deliberate(
        r"^ApiVersions .*: (apiKeys\[\d+\]\.(\w+ is '.absent.' here|m..Version)|finalizedFeat)",
        "Fewer APIs and versions, and no feature levels",
        "Clients choose from what is advertised. See [clients.md](clients.md).",
    ),
    Deliberate(
        r"^Fetch \d+ new session: sessionId is 0 here",
        "Only brokers get fetch sessions",
        "The protocol allows that, and a client's fetch then says all that it wants.",
    ),
    Deliberate(
        r"^Fetch \d+ unknown isolation level: \S+records is \[\] here, and None",
        "A fetch's records are empty where Kafka's are null",
        "Some clients take null records for an error of their own.",
    ),
    Deliberate(
        r"configs\[[^]]+\]\.(name|value|readOnly|is\w+|config\w+|documentation) is '.absent.' here"
        r"|configs\[(compression|file|local|max.compaction|message|preallocate|remote|segment.[ij])"
        r"[^]]*\]\.synonyms.* is '.absent.' here"
        r"|^DescribeConfigs \d of a broker: \S+synonyms is '.absent.' here",
        "Settings that have no effect here are not listed",
        "A listed setting is one that works. See [settings.md](settings.md).",
    ),
    Deliberate(
        r"configs\[(lab\.|\w+.replication.throttled.rate|producer.id.expiration.check"
        r"|log.initial.task.delay).* and '.absent.' on Kafka|configs\[lab\.registry\.tick",
        "A broker also lists the `lab.` settings, and four that Kafka has but hides",
        "As above.",
    ),
    Deliberate(
        r"configs\[((advertised.)?listeners|log.dirs?|zookeeper.connect)\]\.(value|configSource)",
        "A broker's addresses and folders",
        "The two clusters are in different places, and a lab has no default folder.",
    ),
    Deliberate(
        r"configs\[((advertised.)?listeners|auto.leader.rebalance.enable)\]\.readOnly",
        "`auto.leader.rebalance.enable` can change while a broker runs. Listeners cannot.",
        "The first is for demonstrations. No lesson needs the second.",
    ),
    Deliberate(
        r"AlterConfigs \d of a broker, unknown setting: \S+errorCode is 42 here, and 0",
        "A broker setting with an unknown name is refused",
        "Kafka stores it for plug-ins. Here there are none, so it is a typing error.",
    ),
    Deliberate(
        r"^CreateTopics \d placed nowhere",
        "A partition with no replicas is refused",
        "Kafka creates the topic and times out. It can never have a leader.",
    ),
    Deliberate(
        r"^Produce \d gap in offsets",
        "A batch whose records are not numbered 0, 1, 2 is refused",
        "Kafka stores it, and two records then have the same offset. No client sends one.",
    ),
]

WITH_KRAFT = [
    ERROR_SENTENCES,
    Deliberate(
        r"^Vote \d meant for another voter",
        "INVALID_VOTER_KEY is the error of the whole request, and not of its partition",
        "The request has reached the wrong node, so nothing in it is looked at.",
    ),
    Deliberate(
        r"^FetchSnapshot \d (unknown snapshot|of a follower|old epoch|future epoch|another topic)",
        "A refused FetchSnapshot names its error",
        "Kafka 4.4.0 answers these with UNKNOWN_SERVER_ERROR.",
    ),
    Deliberate(
        r"^BrokerRegistration \d no features",
        "A broker's features are stored, and not checked",
        "All nodes are of one release, which has one level of each feature.",
    ),
]

DELIBERATE = {ZOOKEEPER: WITH_ZOOKEEPER, KRAFT: WITH_KRAFT}
