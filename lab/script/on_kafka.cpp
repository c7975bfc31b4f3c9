#include "lab/script/on_kafka.h"

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/command/table.h"
#include "lab/command/types.h"
#include "lab/parser/help.h"

namespace brokerlab::lab {
namespace {

// In a pattern, <1> is the first argument, <--name> an option, and <--name|3> has a default.
// <1.topic> and <1.index> take a partition apart. A part in [] is written once for each value that
// was typed for its first <>, and @ stands for the option that names the cluster.
struct Recipe {
  std::string_view words;
  std::string_view needs;  // What must have been typed. The first recipe that fits is taken.
  std::string_view pattern;
};

// clang-format off
constexpr Recipe kRecipes[] = {
    {"up", "", "zookeeper-server-start.sh -daemon zookeeper.properties\n"
               "kafka-server-start.sh -daemon server.properties[ --override <--set>]  # on each host"},
    {"start", "", "kafka-server-start.sh -daemon server.properties[ --override <--set>][ --override broker.rack=<--rack>]"},
    {"stop", "", "kafka-server-stop.sh"},
    {"restart", "", "kafka-server-stop.sh\nkafka-server-start.sh -daemon server.properties"},
    {"kill", "", "kill -KILL BROKER_PID"},
    {"pause", "", "kill -STOP BROKER_PID"},
    {"resume", "", "kill -CONT BROKER_PID"},
    {"logs", "", "less logs/server.log"},
    {"status", "", "kafka-topics.sh @ --describe"},
    {"events", "", "less logs/controller.log logs/state-change.log"},
    {"isolate", "--inbound", "iptables -A INPUT -p tcp --dport 9092 -j DROP"},
    {"isolate", "--outbound", "iptables -A OUTPUT -p tcp --dport 9092 -j DROP"},
    {"isolate", "", "iptables -A INPUT -s HOST -j DROP; iptables -A OUTPUT -d HOST -j DROP\n"
                    "# for each host of: <--from|peers,clients,registry>"},
    {"cut", "--one-way", "iptables -A OUTPUT -d HOST_<2> -p tcp --dport 9092 -j DROP  # on broker <1>"},
    {"cut", "", "iptables -A INPUT -s HOST_<2> -j DROP  # on broker <1>, and the reverse"},
    {"split", "", "iptables -A INPUT -s HOST -j DROP  # on each host, for each of the other side"},
    {"slow", "", "tc qdisc add dev eth0 root netem delay <2>"},
    {"outage", "", "zookeeper-server-stop.sh  # on a majority of the ensemble"},
    {"heal", "", "Undo the fault: iptables -D for each rule, tc qdisc del, or restart ZooKeeper"},
    {"wipe", "", "Replace the disk that holds log.dirs"},
    {"swap", "", "Mount each broker's volume on the other's host"},
    {"powercut", "", "Cut the host's power, so that the page cache is lost"},
    {"topic create", "--assignment", "kafka-topics.sh @ --create --topic <1> --replica-assignment <--assignment>[ --config <--config>]"},
    {"topic create", "", "kafka-topics.sh @ --create --topic <1> --partitions <--partitions|1> "
                         "--replication-factor <--replication-factor|3>[ --config <--config>]"},
    {"topic describe", "", "kafka-topics.sh @ --describe[ --topic <1>][<--under-replicated> --under-replicated-partitions]"
                           "[<--offline> --unavailable-partitions][<--under-min-isr> --under-min-isr-partitions]"},
    {"topic list", "", "kafka-topics.sh @ --list"},
    {"topic delete", "", "kafka-topics.sh @ --delete --topic <1>"},
    {"topic alter", "", "kafka-topics.sh @ --alter --topic <1> --partitions <--partitions>"},
    {"config topic", "2", "kafka-configs.sh @ --topic <1> --alter --add-config <2>"},
    {"config topic", "--delete", "kafka-configs.sh @ --topic <1> --alter --delete-config <--delete>"},
    {"config topic", "", "kafka-configs.sh @ --topic <1> --describe"},
    {"config broker", "2", "kafka-configs.sh @ --broker ID --alter --add-config <2>"},
    {"config broker", "--delete", "kafka-configs.sh @ --broker ID --alter --delete-config <--delete>"},
    {"config broker", "", "kafka-configs.sh @ --broker ID --describe"},
    {"metadata", "", "kcat -b HOST:9092 -L[ -t <1>]"},
    {"produce", "", "kafka-console-producer.sh @ --topic <1> --producer-property acks=<--acks|all>"},
    {"consume", "", "kafka-console-consumer.sh @ --topic <1> --from-beginning[ --partition <--partition>][ --group <--group>]"},
    {"load start", "", "kafka-verifiable-producer.sh @ --topic <1> --throughput <--rate|100>"},
    {"audit", "", "Compare what kafka-verifiable-producer.sh printed as sent with what kafka-console-consumer.sh reads"},
    {"replicas", "", "kafka-dump-log.sh --files LOG_DIR/<1>/00000000000000000000.log  # on each replica"},
    {"elect preferred", "1", "kafka-leader-election.sh @ --election-type preferred --topic <1.topic> --partition <1.index>"},
    {"elect preferred", "", "kafka-leader-election.sh @ --election-type preferred --all-topic-partitions"},
    {"elect unclean", "1", "kafka-leader-election.sh @ --election-type unclean --topic <1.topic> --partition <1.index>"},
    {"elect unclean", "", "kafka-leader-election.sh @ --election-type unclean --all-topic-partitions"},
    {"reassign", "--cancel", "kafka-reassign-partitions.sh @ --reassignment-json-file plan.json --cancel"},
    {"reassign", "", "kafka-reassign-partitions.sh @ --reassignment-json-file plan.json --execute[<--throttle> --throttle BYTES_A_SECOND]"},
    {"group list", "", "kafka-consumer-groups.sh @ --list"},
    {"group describe", "", "kafka-consumer-groups.sh @ --describe --group <1>"},
    {"registry ls", "", "zookeeper-shell.sh HOST:2181 ls <1|/>"},
    {"registry get", "", "zookeeper-shell.sh HOST:2181 get <1>"},
    {"metrics", "", "kafka-jmx.sh --object-name 'kafka.server:type=ReplicaManager,name=*' --one-time true"},
};
// clang-format on

// What was typed for "--name" or for the argument of that number. A flag gives one empty value.
std::vector<std::string> typed_for(const Invocation& invocation, std::string_view name) {
  int position = 0;
  for (const Parameter& parameter : invocation.command->parameters) {
    if (name != (is_option(parameter) ? parameter.name : std::to_string(++position))) continue;
    if (!invocation.arguments.has(parameter.name)) break;
    if (parameter.type.placeholder.empty()) return {""};
    return invocation.arguments.all(parameter.name);
  }
  return {};
}

std::string fill_blank(const Invocation& invocation, std::string_view blank) {
  const std::vector<std::string> values =
      typed_for(invocation, blank.substr(0, blank.find_first_of(".|")));
  if (values.empty()) return std::string(blank.substr(blank.find('|') + 1));
  if (blank.ends_with(".topic")) return parse_partition(values[0]).topic;
  if (blank.ends_with(".index")) return std::to_string(parse_partition(values[0]).index);
  return join(values, ",");
}

std::string fill_part(const Invocation& invocation, std::string_view part) {
  const std::size_t open = part.find('<');
  const std::size_t close = part.find('>');
  std::string text;
  for (const std::string& value : typed_for(invocation, part.substr(open + 1, close - open - 1))) {
    text.append(part.substr(0, open)).append(value).append(part.substr(close + 1));
  }
  return text;
}

std::string fill_pattern(const Invocation& invocation, std::string_view pattern) {
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char letter = pattern[at];
    if (letter == '<' || letter == '[') {
      const std::size_t close = pattern.find(letter == '<' ? '>' : ']', at);
      const std::string_view inside = pattern.substr(at + 1, close - at - 1);
      text +=
          printable(letter == '<' ? fill_blank(invocation, inside) : fill_part(invocation, inside));
      at = close;
    } else {
      text += letter == '@' ? "--bootstrap-server HOST:9092" : std::string(1, letter);
    }
  }
  return text;
}

}  // namespace

std::string on_kafka(const Invocation& invocation) {
  for (const auto& [words, needs, pattern] : kRecipes) {
    if (words != invocation.command->words) continue;
    if (needs.empty() || !typed_for(invocation, needs).empty())
      return fill_pattern(invocation, pattern);
  }
  return "";
}

}  // namespace brokerlab::lab
