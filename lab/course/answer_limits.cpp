#include "lab/course/answer_limits.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "brokerd/base/text.h"
#include "brokerd/config/config_keys.h"
#include "lab/cluster/selectors.h"
#include "lab/command/parser.h"
#include "lab/command/types.h"

namespace brokerlab::lab {
namespace {

std::int64_t partitions_after(const Arguments& arguments, const Snapshot& cluster) {
  std::int64_t count = 0;
  for (const auto& [name, topic] : cluster.topics) {
    if (name != arguments.text("TOPIC")) count += std::ssize(topic.partitions);
  }
  if (arguments.has("--assignment")) {
    return count + std::ssize(split(arguments.text("--assignment"), ','));
  }
  return count + (arguments.has("--partitions") ? arguments.integer("--partitions") : 1);
}

std::int64_t brokers_after(const Arguments& arguments, const Snapshot& cluster) {
  std::set<BrokerId> brokers;
  for (const BrokerStatus& broker : cluster.brokers) brokers.insert(broker.id);
  for (const std::string& selector : arguments.all("BROKER")) {
    for (const BrokerId id : match_brokers(cluster, selector)) {
      if (!contains(cluster.voters(), id)) brokers.insert(id);
    }
  }
  return std::ssize(brokers);
}

}  // namespace

// Paths and addresses are all free text, so no setting of that type may be changed but the rack.
bool stays_in_lab(const std::string& name) {
  const ConfigKey* key = find_broker_key(name);
  if (key == nullptr) key = find_broker_key(name, ClusterMode::kKraft);
  const bool is_identity =
      name.starts_with("broker.id") || name == "node.id" || name == "process.roles";
  if (key == nullptr || name.starts_with("zookeeper.") || is_identity) {
    return false;
  }
  const bool is_text = key->type == ConfigKey::Type::kString || key->type == ConfigKey::Type::kList;
  return !is_text || !key->choices.empty() || name == "broker.rack";
}

std::vector<std::string> broker_settings_in(const Command& command, const Arguments& arguments) {
  return arguments.all(command.words == "config broker" ? "SETTING" : "--set");
}

std::optional<std::string> reach_beyond_lab(const Command& command, const Arguments& arguments) {
  if (!command.traits.in_answers) {
    return fmt::format("An answer cannot use `{}`.", command.words);
  }
  if (arguments.has("--follow")) return "An answer cannot use --follow, which never ends.";
  if (arguments.has("--port")) return "An answer cannot use --port, which may be another lab's.";
  for (const std::string& setting : broker_settings_in(command, arguments)) {
    // The setting is checked when the line runs.
    if (setting.find(kValueToCome) != std::string::npos) continue;
    const std::string name = parse_settings({setting}).begin()->first;
    if (!stays_in_lab(name)) return fmt::format("An answer cannot set {}.", in_quotes(name));
  }
  return std::nullopt;
}

std::optional<std::string> excess_of(const Command& command, const Arguments& arguments,
                                     const Snapshot& cluster, std::int64_t loads,
                                     std::string_view who) {
  const auto over_limit = [&](std::int64_t limit, std::string_view what) {
    return fmt::format("{} may have at most {} {}.", who, limit, what);
  };
  const auto exceeds = [&](const char* option, std::int64_t limit) {
    return arguments.has(option) && arguments.integer(option) > limit;
  };
  if (command.words == "start" &&
      brokers_after(arguments, cluster) >
          std::max<std::int64_t>(kGradedBrokersMax, std::ssize(cluster.brokers))) {
    return over_limit(kGradedBrokersMax, "brokers");
  }
  if ((command.words == "topic create" || command.words == "topic alter") &&
      partitions_after(arguments, cluster) > kGradedPartitionsMax) {
    return over_limit(kGradedPartitionsMax, "partitions");
  }
  for (const auto& [name, value] : parse_settings(broker_settings_in(command, arguments))) {
    if (name.ends_with("num.partitions") && parse_integer(value) > kGradedPartitionsMax) {
      return over_limit(kGradedPartitionsMax, "partitions");
    }
  }
  if (exceeds("--count", kGradedRecordsMax)) {
    return over_limit(kGradedRecordsMax, "records in one `produce`");
  }
  if (command.words != "load start") return std::nullopt;
  if (loads >= kGradedLoadsMax) return over_limit(kGradedLoadsMax, "loads");
  if (exceeds("--rate", kGradedRateMax)) return over_limit(kGradedRateMax, "records a second");
  return std::nullopt;
}

}  // namespace brokerlab::lab
