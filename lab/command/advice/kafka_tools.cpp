#include "lab/command/advice/kafka_tools.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/command/advice/phrases.h"
#include "lab/command/errors.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

Advice no_counterpart() {
  return {{"bootstrap"},
          "ctl has no command that does this. The command below prints the lab's addresses, which "
          "any Kafka tool can be given in a terminal."};
}

// The command, followed by the value if there is one.
CommandWords with_argument(std::string_view command, const std::string& value) {
  CommandWords words = words_of(command);
  if (!value.empty()) words.push_back(value);
  return words;
}

Advice for_topics(ToolLine& line) {
  const std::string topic = line.value("--topic");
  if (line.has("--create")) {
    CommandWords words = with_argument("topic create", topic);
    line.carry_over("--partitions", "--partitions", words);
    line.carry_over("--replication-factor", "--replication-factor", words);
    line.carry_over("--replica-assignment", "--assignment", words);
    line.carry_over("--config", "--config", words);
    return {words};
  }
  if (line.has("--delete")) return {with_argument("topic delete", topic)};
  if (line.has("--alter")) {
    CommandWords words =
        with_argument(line.has("--config") ? "config topic" : "topic alter", topic);
    for (const std::string& setting : line.values("--config")) words.push_back(setting);
    if (words[0] == "topic") line.carry_over("--partitions", "--partitions", words);
    return {words};
  }
  if (line.has("--list") || (!line.has("--describe") && topic.empty())) return {{"topic", "list"}};
  CommandWords words = with_argument("topic describe", topic);
  if (line.has("--under-replicated-partitions")) words.emplace_back("--under-replicated");
  if (line.has("--unavailable-partitions")) words.emplace_back("--offline");
  if (line.has("--under-min-isr-partitions")) words.emplace_back("--under-min-isr");
  return {words};
}

// --add-config has commas between its settings, and brackets around a value that has commas itself.
std::vector<std::string> settings_in_list(const std::string& list) {
  std::vector<std::string> settings(1);
  bool in_brackets = false;
  for (const char letter : list) {
    if (letter == '[' || letter == ']') {
      in_brackets = letter == '[';
    } else if (letter == ',' && !in_brackets) {
      settings.emplace_back();
    } else {
      settings.back() += letter;
    }
  }
  std::erase(settings, "");
  return settings;
}

Advice for_configs(ToolLine& line) {
  (void)line.has("--alter|--describe|--all|--entity-default");
  const std::string type = line.value("--entity-type");
  const std::string name = line.value("--entity-name|--topic|--broker");
  CommandWords words;
  if (type == "brokers" || line.has("--broker|--broker-defaults")) {
    words = with_argument("config broker", name.empty() ? "all" : name);
  } else if (type == "topics" || line.has("--topic") || line.words().empty()) {
    words = with_argument("config topic", name);
  } else {
    return no_counterpart();
  }
  for (const std::string& setting : settings_in_list(line.value("--add-config"))) {
    words.push_back(setting);
  }
  for (const std::string& key : settings_in_list(line.value("--delete-config"))) {
    words.insert(words.end(), {"--delete", key});
  }
  return {words};
}

// Completes `produce TOPIC` with what `echo`, `printf` or `seq` would send through the pipe.
Advice with_piped_values(const ToolLine& line, CommandWords words, const CommandWords& options,
                         std::string remark) {
  const CommandWords& before = line.before();
  CommandWords piped(before.begin(), std::ranges::find(before, "|"));
  const std::string source = piped.size() > 1 && piped.size() < before.size() ? piped[0] : "";
  const bool has_option =
      std::ranges::any_of(piped, [](const std::string& word) { return word.starts_with('-'); });
  if (source == "seq" && piped.size() == 2) {
    words.insert(words.end(), {"--count", piped[1]});
  } else if (source == "echo" && !has_option) {
    words.push_back(join({piped.begin() + 1, piped.end()}, " "));
  } else if (source == "printf" && piped[1] == "%s\\n" && !has_option) {
    words.insert(words.end(), piped.begin() + 2, piped.end());
  } else if (words.size() > 1) {
    words.emplace_back("hello");
    remark = "Write your own values in the place of `hello`. " + remark;
  }
  words.insert(words.end(), options.begin(), options.end());
  return {words, std::string(trim(remark))};
}

// For the console producer, and for kcat -P.
Advice for_producer(ToolLine& line) {
  CommandWords options;
  std::vector<std::string> left_out;
  line.carry_over("-p", "--partition", options);
  line.carry_over("-k", "--key", options);
  line.carry_over("--request-required-acks", "--acks", options);
  for (const std::string& setting : line.values("--producer-property|--command-property|-X")) {
    const std::string key = setting.substr(0, setting.find('='));
    const std::string value = setting.substr(std::min(key.size() + 1, setting.size()));
    if (key == "acks") {
      options.insert(options.end(), {"--acks", value});
    } else if (key == "enable.idempotence") {
      options.insert(options.end(), {"--idempotence", lower_case(value) == "true" ? "on" : "off"});
    } else if (key == "retries") {
      options.insert(options.end(), {"--retries", value});
    } else {
      left_out.push_back(in_quotes(key));
    }
  }
  const CommandWords words = with_argument("produce", line.value("--topic|-t"));
  for (const std::string& option : line.unused_options()) left_out.push_back(option);
  return with_piped_values(
      line, words, options,
      left_out.empty() ? ""
                       : fmt::format("The command below leaves out {}.", listed(left_out, "and")));
}

// For the console consumer, and for kcat -C.
Advice for_consumer(ToolLine& line) {
  (void)line.has("--from-beginning|-e");
  CommandWords words = with_argument("consume", line.value("--topic|-t"));
  line.carry_over("--partition|-p", "--partition", words);
  line.carry_over("--group|--group-id", "--group", words);
  return {words};
}

Advice for_kcat(ToolLine& line) {
  if (line.has("-L")) return {with_argument("metadata", line.value("-t"))};
  if (line.has("-G")) return {{"consume", line.words().back(), "--group", line.value("-G")}};
  const bool is_fed = std::ranges::count(line.before(), "|") > 0;
  return !line.has("-C") && (line.has("-P") || is_fed) ? for_producer(line) : for_consumer(line);
}

Advice for_producer_test(ToolLine& line) {
  CommandWords words = with_argument("produce", line.value("--topic"));
  line.carry_over("--num-records", "--count", words);
  return {words};
}

Advice for_verifiable_producer(ToolLine& line) {
  CommandWords words = with_argument("load start", line.value("--topic"));
  line.carry_over("--throughput", "--rate", words);
  line.carry_over("--acks", "--acks", words);
  return {words};
}

Advice for_groups(ToolLine& line) {
  if (line.has("--reset-offsets|--delete|--delete-offsets")) return no_counterpart();
  (void)line.has("--list|--describe|--all-groups|--members|--state|--offsets");
  const std::string group = line.value("--group");
  return {with_argument(group.empty() ? "group list" : "group describe", group)};
}

Advice for_election(ToolLine& line) {
  (void)line.has("--all-topic-partitions");
  CommandWords words = {
      "elect", is_one_of(line.value("--election-type"), "unclean") ? "unclean" : "preferred"};
  // Without its partitions, the command would hold an election for all of them.
  if (line.has("--path-to-json-file")) {
    return {{"elect", "preferred", ""}, "ctl reads no list of partitions. Name one at a time."};
  }
  if (line.has("--topic")) words.push_back(line.value("--topic") + "-" + line.value("--partition"));
  return {words};
}

Advice for_reassignment(ToolLine& line) {
  (void)line.value("--reassignment-json-file");
  if (line.has("--list|--verify")) return {{"reassign"}};
  if (line.has("--cancel")) return {{"reassign", "--cancel"}};
  return {{"reassign", ""}, "ctl reads no plan. Name a partition and its new replicas."};
}

Advice for_dump_log(ToolLine& line) {
  (void)line.has("--print-data-log|--deep-iteration");
  const std::string file = line.value("--files");
  if (line.has("--cluster-metadata-decoder")) return {{"quorum", "log"}};
  // A segment lies in the folder of its partition.
  const std::vector<std::string_view> path = split(file, '/');
  return {with_argument("replicas", path.size() > 1 ? std::string(path[path.size() - 2]) : "")};
}

Advice for_server_start(ToolLine& line) {
  (void)line.has("-daemon");
  for (const std::string& setting : line.values("--override")) {
    if (setting.starts_with("broker.id=") || setting.starts_with("node.id=")) {
      return {{"start", setting.substr(setting.find('=') + 1)}};
    }
  }
  return {{"up"},
          "The command below starts a whole cluster. `ctl start` starts one of its brokers."};
}

Advice for_zookeeper_shell(ToolLine& line) {
  (void)line.value("-server");
  const CommandWords& words = line.words();
  const auto action = std::ranges::find_if(
      words, [](const std::string& word) { return is_one_of(word, "ls|get|stat"); });
  if (action == words.end() || action + 1 == words.end()) return {{"registry", "ls", "/"}};
  return {{"registry", *action == "ls" ? "ls" : "get", *(action + 1)}};
}

struct KafkaTool {
  const char* names;
  Advice (*translate)(ToolLine&) = nullptr;
  const char* counterpart = "";  // If there is no `translate`.
  const char* remark = "";
};

constexpr KafkaTool kKafkaTools[] = {
    {"kafka-topics|kafka-topic", for_topics},
    {"kafka-configs", for_configs},
    {"kafka-console-producer", for_producer},
    {"kafka-console-consumer|kafka-verifiable-consumer|kafka-consumer-perf-test", for_consumer},
    {"kcat|kafkacat", for_kcat},
    {"kafka-producer-perf-test", for_producer_test},
    {"kafka-verifiable-producer", for_verifiable_producer},
    {"kafka-consumer-groups|kafka-groups", for_groups},
    {"kafka-leader-election|kafka-preferred-replica-election", for_election},
    {"kafka-reassign-partitions", for_reassignment},
    {"kafka-dump-log", for_dump_log},
    {"kafka-server-start", for_server_start},
    {"zookeeper-shell|zkcli", for_zookeeper_shell},
    {"kafka-server-stop", nullptr, "stop all",
     "The command below stops every broker. To stop one, write its id in the place of `all`."},
    {"kafka-metadata-quorum", nullptr, "quorum"},
    {"kafka-metadata-shell", nullptr, "quorum log"},
    {"kafka-storage", nullptr, "up --mode kraft", "The lab formats the folders itself."},
    {"kafka-get-offsets|kafka-log-dirs|kafka-replica-verification", nullptr, "status",
     "The command below shows where each replica's log ends."},
    {"kafka-broker-api-versions", nullptr, "metadata",
     "The command below shows which brokers a client is told of."},
    {"zookeeper-server-start", nullptr, "up", "The lab's registry plays the part of ZooKeeper."},
    {"zookeeper-server-stop", nullptr, "outage", "`ctl heal` ends the outage."},
};

}  // namespace

std::optional<Advice> advice_for_kafka_tool(ToolLine& line) {
  // ctl knows where its own brokers are.
  (void)line.values("--bootstrap-server|--bootstrap-controller|--broker-list|--zookeeper|-b");
  (void)line.has("--help|-h");
  for (const KafkaTool& tool : kKafkaTools) {
    if (!is_one_of(line.tool(), tool.names)) continue;
    if (tool.translate != nullptr) return tool.translate(line);
    for (const std::string& word : line.words()) (void)line.has(word.substr(0, word.find('=')));
    return Advice{words_of(tool.counterpart), tool.remark};
  }
  if (is_one_of(line.tool(),
                "kafka-acls|kafka-cluster|kafka-features|kafka-transactions|kafka-delete-records|"
                "kafka-run-class|kafka-delegation-tokens|kafka-client-metrics|kafka-e2e-latency|"
                "kafka-jmx|kafka-mirror-maker|kafka-streams-application-reset|kafka-share-groups|"
                "connect-standalone|connect-distributed|connect-mirror-maker")) {
    return no_counterpart();
  }
  return std::nullopt;
}

}  // namespace brokerlab::lab
