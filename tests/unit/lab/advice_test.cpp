// What a beginner types or pastes, and the command that the error names.
#include <random>

#include "lab/command/advice/phrases.h"
#include "lab/command/advice/typed_command.h"
#include "lab/course/typing_place.h"
#include "lab/script/command_words.h"
#include "lab/script/step.h"
#include "tests/catch.h"
#include "tests/unit/lab/support.h"

namespace brokerlab::lab {
namespace {

struct Typing {
  const char* typed;
  const char* meant;  // Without "ctl ". With "e.g. " in front, it is the command of an example.
};

std::string error_at_terminal(const std::vector<std::string>& words) {
  TypingPlace place = place_with_course();
  place.is_course_item = [](const std::string& name) {
    return name == "failover" || name == "lose-a-write";
  };
  return complaint([&] { return parse_typed_command(words, place); });
}

// In the form of `Typing::meant`, or "" if the error suggests nothing.
std::string suggestion_in(const std::string& error) {
  const std::string last = error.substr(error.rfind('\n') + 1);
  const bool is_example = last.starts_with("For example: ctl ");
  if (!is_example && !last.starts_with("Try: ctl ")) return "";
  const std::string line = last.substr(last.find("ctl ") + 4);
  const Invocation invocation = parse_command(read_words(line, {}));  // It throws if it is invalid.
  return is_example ? "e.g. " + invocation.command->words : line;
}

void check_typings(std::initializer_list<Typing> typings) {
  for (const Typing& typing : typings) {
    const std::string error = error_at_terminal(read_command_words(typing.typed, {}));
    CAPTURE(typing.typed, error);
    CHECK_FALSE(error.empty());
    CHECK(suggestion_in(error) == typing.meant);
  }
}

}  // namespace

TEST_CASE("Other words for a cluster and its brokers", "[advice]") {
  check_typings({
      {"kill broker 1", "kill 1"},
      {"Kill Broker One", "kill 1"},
      {"kill broker1", "kill 1"},
      {"kill broker-2 and broker-3", "kill 2 3"},
      {"kill brokers 1 and 2", "kill 1 2"},
      {"kill --broker 1", "kill 1"},
      {"kill --id=2", "kill 2"},
      {"kill localhost:29092", "kill 2"},
      {"kill the controller", "kill controller"},
      {"kill the leader of t", "kill leader:t-0"},
      {"kill leader t 2", "kill leader:t-2"},
      {"kill leader:t", "kill leader:t-0"},
      {"kill leader t-1", "kill leader:t-1"},
      {"stop rack a", "stop rack:a"},
      {"stop all brokers", "stop all"},
      {"broker kill 1", "kill 1"},
      {"broker 1 stop", "stop 1"},
      {"crash 1", "kill 1"},
      {"reboot node 2", "restart 2"},
      {"start", "up"},
      {"start cluster", "up"},
      {"start kafka", "up"},
      {"cluster up", "up"},
      {"start a cluster with 5 brokers", "up --brokers 5"},
      {"start three brokers", "up --brokers 3"},
      {"up 5", "up --brokers 5"},
      {"up --nodes 5", "up --brokers 5"},
      {"up kraft", "up --mode kraft"},
      {"up --kraft", "up --mode kraft"},
      {"up -d", "up"},
      {"up broker 2", "start 2"},
      {"up min.insync.replicas=2", "up --set min.insync.replicas=2"},
      {"add broker 4", "start 4"},
      {"stop", "down"},
      {"stop the cluster", "down"},
      {"shut down", "down"},
      {"shutdown 2", "stop 2"},
      {"down 2", "stop 2"},
      {"reset", "down"},
      {"delete cluster", "down --purge"},
      {"freeze broker 2", "pause 2"},
      {"unpause 2", "resume 2"},
      {"unfreeze", "thaw"},
      {"ps", "status"},
      {"list brokers", "status"},
      {"show status", "status"},
      {"status broker 1", "why 1"},
      {"why broker 1", "why 1"},
      {"why t 0", "why t-0"},
      {"why is t offline", "why t"},
      {"why did broker 1 die", "why 1"},
      {"describe broker 1", "why 1"},
      {"describe t-0", "why t-0"},
      {"remove broker 3", "stop 3"},
      {"kill leader", "kill leader:orders-0"},
      {"kill --all", "kill all"},
      {"why group g", "why group:g"},
      {"logs broker 1 -f", "logs 1 --follow"},
      {"show logs of broker 2", "logs 2"},
      {"ctl status", "status"},
      {"sudo ctl kill broker 1", "kill 1"},
  });
}

TEST_CASE("Other words for faults", "[advice]") {
  check_typings({
      {"disconnect broker 1", "isolate 1"},
      {"disconnect 1 from zookeeper", "isolate 1 --from registry"},
      {"isolate 1 from peers", "isolate 1 --from peers"},
      {"isolate 1 inbound", "isolate 1 --inbound"},
      {"cut 1", "isolate 1"},
      {"cut 1 2 3", "split 1 2 3"},
      {"isolate 1 from 2", "cut 1 2"},
      {"cut between 1 and 2", "cut 1 2"},
      {"cut broker 1 from broker 2", "cut 1 2"},
      {"network partition 1 2,3", "split 1 2,3"},
      {"reconnect 1", "heal 1"},
      {"fix network", "heal"},
      {"slow broker 1 by 2 seconds", "slow 1 2s"},
      {"slow 1 100 ms", "slow 1 100ms"},
      {"slow 1 --delay 1s", "slow 1 1s"},
      {"slow 1 1MB/s", "slow 1 --rate 1MB/s"},
      {"disk full 1", "disk 1 full"},
      {"fill the disk of broker 2", "disk 2 full"},
      {"power cut 1", "powercut 1"},
      {"stop zookeeper", "outage"},
  });
}

TEST_CASE("Other words for topics, records and groups", "[advice]") {
  check_typings({
      {"create topic t", "topic create t"},
      {"create a topic called Orders", "topic create Orders"},
      {"create-topic t", "topic create t"},
      {"craete topic t", "topic create t"},
      {"topic new t", "topic create t"},
      {"topics create t", "topic create t"},
      {"topic --create --topic t", "topic create t"},
      {"create t", "topic create t"},
      {"create topic", "e.g. topic create"},
      {"how do I create a topic", "e.g. topic create"},
      {"create topic t with 3 partitions and 2 replicas",
       "topic create t --partitions 3 --replication-factor 2"},
      {"topic create t partitions=3 rf=2", "topic create t --partitions 3 --replication-factor 2"},
      {"topic create t --replicas 2", "topic create t --replication-factor 2"},
      {"topic create --name t -p 3", "topic create t --partitions 3"},
      {"topic create t min.insync.replicas=2", "topic create t --config min.insync.replicas=2"},
      {"topics", "topic list"},
      {"list topics", "topic list"},
      {"show me the topics", "topic list"},
      {"topic ls", "topic list"},
      {"config set t retention.ms=1000", "config topic t retention.ms=1000"},
      {"kafka topics --list", "topic list"},
      {"describe topic t", "topic describe t"},
      {"topic t", "topic describe t"},
      {"topic describe --topic t", "topic describe t"},
      {"delete topic t", "topic delete t"},
      {"config t retention.ms=5000", "config topic t retention.ms=5000"},
      {"config topic t retention.ms 5000", "config topic t retention.ms=5000"},
      {"set min.insync.replicas = 2 on topic t", "config topic t min.insync.replicas=2"},
      {"produce --topic t hello", "produce t hello"},
      {"produce --message hi --topic=t --acks 1", "produce t hi --acks 1"},
      {"produce t -n 5", "produce t --count 5"},
      {"send t hello", "produce t hello"},
      {"send hello to t", "produce t hello"},
      {"write 10 messages to topic t", "produce t --count 10"},
      {"consume --topic t", "consume t"},
      {"consume --topic t --from-beginning --bootstrap-server localhost:9092", "consume t"},
      {"consume from t", "consume t"},
      {"consume t -f", "consume t --follow"},
      {"read messages from topic t", "consume t"},
      {"status --topic t", "status t"},
      {"audit --topic t", "audit t"},
      {"replicas t", "replicas t-0"},
      {"replicas t 1", "replicas t-1"},
      {"replicas t:1", "replicas t-1"},
      {"replicas --topic t --partition 2", "replicas t-2"},
      {"events --topic t", "events --partition t-0"},
      {"events t-0", "events --partition t-0"},
      {"events broker 1", "events --broker 1"},
      {"elect leader t", "elect preferred t-0"},
      {"elect unclean t", "elect unclean t-0"},
      {"move t-0 to 2 3 4", "reassign t-0 2,3,4"},
      {"start load on t", "load start t"},
      {"stop load", "load stop"},
      {"groups", "group list"},
      {"list consumer groups", "group list"},
      {"describe group g", "group describe g"},
      {"group describe --group g", "group describe g"},
      {"leader t", "get leader:t-0"},
      {"who is the leader of t", "get leader:t-0"},
      {"get isr t-1", "get isr:t-1"},
      {"get leader:t", "get leader:t-0"},
      {"lag g", "get lag:g"},
      {"controller", "get controller"},
      {"expect leader t-0 is 2", "expect leader:t-0 is 2"},
      {"expect live = 1,2 within 5 seconds", "expect live is 1,2 within 5s"},
  });
}

TEST_CASE("Other words for the course and for help", "[advice]") {
  check_typings({
      {"next", "course next"},
      {"next lesson", "course next"},
      {"tutorial", "course next"},
      {"course start", "course next"},
      {"course continue", "course next"},
      {"lessons", "course"},
      {"list challenges", "course"},
      {"course progress", "course"},
      {"failover", "course start failover"},
      {"course failover", "course start failover"},
      {"course run failover", "course start failover"},
      {"lesson failover --mode kraft", "course start failover --mode kraft"},
      {"start lose-a-write", "course start lose-a-write"},
      {"course start lose a write", "course start lose-a-write"},
      {"mine.lab", "course start mine.lab"},
      {"course ./mine", "course use ./mine"},
      {"hint", "course hint"},
      {"check", "course check"},
      {"answer broker=2", "course answer broker=2"},
      {"give up", "course solution"},
      {"course quit", "down"},
      {"lesson 1", "course"},
      {"what is a high watermark?", "glossary high watermark"},
      {"help isr", "glossary isr"},
      {"topic help", "topic --help"},
      {"open web", "web"},
      {"sleep 5", "settle"},
      {"version", "--version"},
      {"-v", "--version"},
      {"commands", "help"},
      {"kill help", "kill --help"},
      {"help create topic", "topic create --help"},
      {"create topic --help", "topic create --help"},
  });
}

TEST_CASE("One value that was typed as several words", "[advice]") {
  check_typings({
      {"course start lose-a-write --student Ann Lee",
       "course start lose-a-write --student 'Ann Lee'"},
      {"course start --student Ann B Lee failover", "course start --student 'Ann B Lee' failover"},
      {"course use my lessons", "course use 'my lessons'"},
      {"run failover --from The crash --sim", "run failover --from 'The crash' --sim"},
      {"topic create u --assignment 1 2 3", "topic create u --assignment 1:2:3"},
      {"topic create u --assignment 1:2, 2:3", "topic create u --assignment 1:2,2:3"},
  });
}

TEST_CASE("A file after a command that only prints", "[advice]") {
  for (const std::string line : {"course export acks", "course handout a.lab", "course template"}) {
    CHECK(error_at_terminal(words_of(line + " mine/x.lab"))
              .ends_with("ctl " + line + " > mine/x.lab"));
  }
}

TEST_CASE("A pasted line of a Kafka tool", "[advice]") {
  check_typings({
      {"kafka-topics.sh --bootstrap-server localhost:9092 --create --topic t --partitions 3 "
       "--replication-factor 2 --config retention.ms=5000",
       "topic create t --partitions 3 --replication-factor 2 --config retention.ms=5000"},
      {"$KAFKA_HOME/bin/kafka-topics.sh --zookeeper $ZK --list", "topic list"},
      {"docker exec -it kafka kafka-topics --describe --topic=t", "topic describe t"},
      {"bin\\windows\\kafka-topics.bat --delete --topic t", "topic delete t"},
      {"kafka-topics --describe --under-replicated-partitions | wc -l",
       "topic describe --under-replicated"},
      {"kafka-topics.sh --alter --topic t --partitions 6", "topic alter t --partitions 6"},
      {"kafka-topics.sh --create --topic <name>", "e.g. topic create"},
      {"kafka-topics.sh --create --topic t --partitions many", "e.g. topic create"},
      {"kafka-configs.sh --alter --entity-type topics --entity-name t --add-config "
       "'cleanup.policy=[compact,delete],retention.ms=5000' --delete-config segment.ms",
       "config topic t cleanup.policy=compact,delete retention.ms=5000 --delete segment.ms"},
      {"kafka-configs.sh --describe --entity-type brokers --entity-default", "config broker all"},
      {"kafka-configs.sh --describe --broker 2", "config broker 2"},
      {"kafka-configs.sh --describe --entity-type users", "bootstrap"},
      {"kafka-console-producer.sh --broker-list b:9092 --topic t --producer-property acks=1",
       "produce t hello --acks 1"},
      {"echo two words | kafka-console-producer.sh --topic t", "produce t 'two words'"},
      {"seq 10 | kafka-console-producer.sh --topic t", "produce t --count 10"},
      {"printf '%s\\n' a b | kcat -P -b b:9092 -t t -p 1 -X acks=all",
       "produce t a b --partition 1 --acks all"},
      {"kafka-console-consumer.sh --topic t --from-beginning --group g", "consume t --group g"},
      {"kcat -C -b localhost -t t -e", "consume t"},
      {"kcat -b localhost -G g t", "consume t --group g"},
      {"kafkacat -L -b localhost", "metadata"},
      {"kafka-consumer-groups.sh --list", "group list"},
      {"kafka-consumer-groups.sh --describe --group g", "group describe g"},
      {"kafka-consumer-groups.sh --reset-offsets --group g --to-earliest", "bootstrap"},
      {"kafka-leader-election.sh --election-type UNCLEAN --topic t --partition 0",
       "elect unclean t-0"},
      {"kafka-leader-election.sh --election-type preferred --all-topic-partitions",
       "elect preferred"},
      {"kafka-leader-election.sh --election-type unclean --path-to-json-file a.json",
       "e.g. elect preferred"},
      {"kafka-reassign-partitions.sh --reassignment-json-file a.json --execute", "e.g. reassign"},
      {"kafka-reassign-partitions.sh --list", "reassign"},
      {"kafka-metadata-quorum.sh --bootstrap-server b:9092 describe --status", "quorum"},
      {"kafka-dump-log.sh --files /data/t-1/00000000000000000000.log", "replicas t-1"},
      {"kafka-producer-perf-test.sh --topic t --num-records 100 --record-size 10",
       "produce t --count 100"},
      {"kafka-server-start.sh config/server.properties", "up"},
      {"nohup kafka-server-start.sh a.properties --override broker.id=2 >kafka.out &", "start 2"},
      {"kafka-server-stop.sh", "stop all"},
      {"zookeeper-shell.sh localhost:2181 get /controller", "registry get /controller"},
      {"kafka-acls.sh --list", "bootstrap"},
  });
  CHECK(
      mentions(error_at_terminal({"kafka-console-consumer", "--topic", "t", "--max-messages", "1"}),
               "leaves out '--max-messages'."));
}

TEST_CASE("A pasted line of iptables, tc, kill, systemctl or Docker", "[advice]") {
  check_typings({
      {"iptables -A INPUT -p tcp --dport 9092 -j DROP", "isolate 1 --inbound"},
      {"sudo iptables -I INPUT -p tcp --dport 29092 -j REJECT", "isolate 2 --inbound"},
      {"ssh broker3 iptables -A INPUT -j DROP", "isolate 3"},
      {"iptables -A INPUT -s broker1 -p tcp --dport 9092 -j DROP", "cut 1 2 --one-way"},
      {"iptables -A INPUT ! -s client ! -i lo -p tcp --dport 9092 -j DROP",
       "isolate 1 --from peers"},
      {"iptables -A OUTPUT -p tcp --dport 2181 -j DROP", "isolate 1 --from registry"},
      {"iptables -A OUTPUT ! -o lo -p tcp --dport 9092 -j DROP", "isolate 1 --outbound"},
      {"iptables -A OUTPUT -p tcp --dport 39092 -j DROP", "cut 1 3 --one-way"},
      {"iptables -D INPUT -p tcp --dport 9092 -j DROP", "heal"},
      {"iptables -F", "heal"},
      {"ufw deny 19092", "isolate 1 --inbound"},
      {"tc qdisc add dev eth0 root netem delay 200ms rate 8mbit", "slow 1 200ms --rate 1000KB/s"},
      {"tc qdisc del dev eth0 root", "heal"},
      {"kill -9 2", "kill 2"},
      {"kill -9 48213", "kill 1"},
      {"kill -STOP \"$(cat kafka.pid)\"", "pause 1"},
      {"kill -s SIGTERM $PID", "stop 1"},
      {"systemctl restart kafka", "restart 1"},
      {"docker stop kafka-2", "stop 2"},
      {"docker network disconnect net broker3", "isolate 3"},
      {"docker compose up -d", "up"},
  });
  CHECK(
      mentions(error_at_terminal({"iptables", "-A", "INPUT", "-j", "DROP"}), "In the place of 1"));
}

TEST_CASE("No command is suggested for a typing error, or without a good guess", "[advice]") {
  check_typings({{"banana", ""},
                 {"kil 1", ""},
                 {"topic lst", ""},
                 {"elect nclean", ""},
                 {"kill", ""},
                 {"logs", ""},
                 {"clear", ""},
                 {"topic create", ""},
                 {"stop broker", ""},
                 {"group delete g", ""},
                 {"up --broker 5", ""},
                 {"kill banana", ""},
                 {"kill 2 brokers", ""},
                 {"replicas 1", ""},
                 {"down --no-purge", ""},
                 {"produce t x --acks 2", ""},
                 {"consume t --colour", ""}});
}

TEST_CASE("Whatever the words are, a suggestion is a valid command", "[advice]") {
  std::vector<std::string> known = words_of(
      "kill create topic t broker 1 leader to send produce course start why get expect config up "
      "a.b = 5s all help -- - --topic --topic= --lab --json -9 -t -G -A -s ! | ; echo seq printf "
      "sudo "
      "docker kcat iptables tc kafka-topics.sh kafka-configs kafka-dump-log zookeeper-shell "
      "--create");
  known.emplace_back("");
  std::mt19937 random(1);
  int suggestions = 0;
  for (int i = 0; i < 1000; ++i) {
    std::vector<std::string> words(1 + random() % 5);
    for (std::string& word : words) word = known[random() % known.size()];
    CAPTURE(words);
    if (!suggestion_in(error_at_terminal(words)).empty()) ++suggestions;
  }
  CHECK(suggestions > 100);
}

TEST_CASE("A suggestion stays in the lab that was named", "[advice]") {
  check_typings({{"--lab '/tmp/my lab' kill broker 1", "kill 1 --lab '/tmp/my lab'"},
                 {"iptables -F --lab=/tmp/x --json", "heal --lab=/tmp/x --json"},
                 {"send --lab /tmp/x t -- -5", "produce --lab /tmp/x -- t -5"}});
}

TEST_CASE("A user's text is the same text in the suggestion, or is not in it", "[advice]") {
  for (const std::string value : {"the cat", "it's", "$(reboot)", "`id`", "a;b", "!!", "{a,b}", "~",
                                  "\"", "#1", "a\\b", "\u201cx\u201d", "$name", ""}) {
    const std::string line = suggestion_in(error_at_terminal({"send", "t", value}));
    CAPTURE(value, line);
    CHECK(line.starts_with("produce t '"));
    CHECK(read_words(line, {}) == std::vector<std::string>{"produce", "t", value});
  }
  check_typings({{"send t the end of a topic", "produce t the end of a topic"}});
  for (const std::string value : {"\x1b[2J", "a\nTry: ctl down --purge", "\u202e"}) {
    for (const std::string& error : {error_at_terminal({"send", "t", value}),
                                     error_at_terminal({"kcat", "-C", "-t", "t", "-" + value}),
                                     error_at_terminal({value + "/iptables", "-F"})}) {
      CAPTURE(error);
      CHECK_FALSE(mentions(error, value));
    }
  }
}

TEST_CASE("A script is offered only what a script may run", "[advice]") {
  const auto error_of = [](const char* line) {
    return complaint([&] { return parse_step(line, {{"v", "2"}, {"later", {kValueToCome}}}); });
  };
  CHECK(suggestion_in(error_of("kill broker $v")) == "kill 2");
  CHECK(suggestion_in(error_of("fails create topic t")) == "topic create t");
  CHECK(suggestion_in(error_of("$HOME/bin/kafka-topics.sh --list")) == "topic list");
  CHECK(suggestion_in(error_of("crash $later")) == "e.g. kill");
  CHECK(suggestion_in(error_of("hint")).empty());
  CHECK(mentions(error_of("sleep 5"), "`wait 5s`"));
  CHECK(mentions(error_of("kill $victim"), "No `let` has given $victim a value"));
}

TEST_CASE("A small word that was taken for the topic", "[advice]") {
  const auto advice = [](const char* line) {
    return suggestion_in(advice_for_missing_topic(parse_command(read_words(line, {})), {"t"}));
  };
  CHECK(advice("produce to t hello --acks 1") == "produce t hello --acks 1");
  CHECK(advice("produce hello to topic t") == "produce t hello");
  CHECK(advice("status brokers --lab /tmp/x") == "status --lab /tmp/x");
  CHECK(advice("produce to u hello").empty());
  CHECK(advice("produce t to t").empty());
}

}  // namespace brokerlab::lab
