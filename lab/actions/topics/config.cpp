// `config topic` and `config broker`, and the `config` fact. With ZooKeeper any broker can change
// a topic's settings: it writes the znode, and the others see it. In KRaft mode a broker forwards
// the change to the active controller.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/config/value_check.h"
#include "brokerd/events/ctl.h"
#include "lab/actions/commands.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/cluster/protocol/settings.h"
#include "lab/cluster/selectors.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

using wire::ConfigOperation;
using wire::ConfigSource;
using wire::ResourceType;
using Changes = wire::IncrementalAlterConfigsRequest::Resource;

const char* source_name(ConfigSource source) {
  switch (source) {
    case ConfigSource::kTopic:
      return "topic";
    case ConfigSource::kDynamicBroker:
      return "broker";
    case ConfigSource::kDynamicDefault:
      return "all brokers";
    case ConfigSource::kStatic:
      return "server.properties";
    default:
      return "default";
  }
}

Output show_settings(const Console& console, const std::vector<Setting>& settings) {
  std::vector<Row> rows{{"SETTING", "VALUE", "FROM"}};
  std::vector<Json> entries;
  for (const Setting& setting : settings) {
    const std::string value = printable(setting.value.value_or(""));
    const bool changed = setting.source != ConfigSource::kDefault;
    rows.push_back({printable(setting.name),
                    changed ? console.styled(Style::kStrong, value) : value,
                    source_name(setting.source)});
    entries.push_back(Json::object({{"name", setting.name},
                                    {"value", setting.value},
                                    {"source", source_name(setting.source)},
                                    {"read_only", setting.read_only}}));
  }
  return {format_table(rows), Json::array(entries)};
}

Changes changes_of(const Arguments& arguments, ResourceType type, const std::string& name) {
  Changes changes{type, name};
  for (const auto& [key, value] : parse_settings(arguments.all("SETTING"))) {
    changes.configs.push_back({key, ConfigOperation::kSet, value});
  }
  for (const std::string& key : arguments.all("--delete")) {
    changes.configs.push_back({lower_case(key), ConfigOperation::kDelete});
  }
  return changes;
}

std::string owner_of(const Changes& changes) {
  if (changes.type == ResourceType::kTopic) return "topic " + changes.name;
  return changes.name.empty() ? "all brokers" : "broker " + changes.name;
}

std::string list_changes(const Changes& changes) {
  std::vector<std::string> parts;
  parts.reserve(changes.configs.size());
  for (const auto& change : changes.configs) {
    parts.push_back(change.name + (change.value ? "=" + *change.value : " back to its default"));
  }
  return printable(join(parts, ", "));
}

// True if the settings that the broker reports include the changes.
bool has_applied(Context& context, const BrokerStatus& broker, const Changes& changes,
                 const CallOptions& patience) {
  const bool of_topic = changes.type == ResourceType::kTopic;
  const std::string id = std::to_string(raw(broker.id));
  if (!of_topic && !changes.name.empty() && changes.name != id) return true;
  const ConfigSource level = of_topic               ? ConfigSource::kTopic
                             : changes.name.empty() ? ConfigSource::kDynamicDefault
                                                    : ConfigSource::kDynamicBroker;
  const std::vector<Setting> settings =
      fetch_settings(context, broker, changes.type, {of_topic ? changes.name : id}, patience)[0];
  return std::ranges::all_of(changes.configs, [&](const auto& change) {
    const Setting* const setting = find_setting(settings, change.name);
    // The setting has no effect here, or another one overrides it.
    if (setting == nullptr || setting->source < level) return true;
    if (!change.value) return setting->source != level;
    return lower_case(setting->value.value_or("")) == lower_case(*change.value);
  });
}

// Sends the request to `owner`, or to any broker if `owner` is null.
Output alter_settings(Context& context, const Snapshot& cluster, const BrokerStatus* owner,
                      const Changes& changes, Duration timeout) {
  const std::string what = fmt::format("{}: {}", owner_of(changes), list_changes(changes));
  const EventId cause = context.record(
      {.what = event::ConfigRequested{}, .text = "Asked to change the settings of " + what + "."});
  const auto ask = [&](const BrokerStatus& broker, const CallOptions& patience) {
    const wire::IncrementalAlterConfigsRequest request{.resources = {changes}, .cause = cause};
    for (const auto& result : call(context, broker, request, patience).results) {
      if (result.error == Error::kNone) continue;
      throw_refusal("Cannot change " + owner_of(changes), result.error, result.error_message);
    }
  };
  if (owner != nullptr) {
    refuse_without_quorum(cluster);
    ask(*owner, {timeout});
  } else {
    ask_to_change_settings(context, cluster, timeout, ask);
  }
  await_brokers_knowing(context, [&](const BrokerStatus& broker, const CallOptions& patience) {
    return has_applied(context, broker, changes, patience);
  });
  const auto is_inert =
      changes.type == ResourceType::kTopic ? is_inert_topic_key : is_inert_broker_key;
  Json::Fields changed;
  for (const auto& change : changes.configs) {
    changed.emplace_back(change.name, change.value);
    if (is_inert(change.name, cluster.mode)) {
      context.console.note(change.name + " is one of Kafka's settings, but has no effect here.");
    }
  }
  return {"Changed " + what + ".",
          Json::object({{"of", owner_of(changes)}, {"changed", Json::object(changed)}})};
}

std::vector<Setting> topic_settings(Context& context, const Snapshot& cluster,
                                    const std::string& topic, Duration timeout) {
  std::vector<Setting> settings;
  ask_any_broker(context, cluster, timeout, [&](const auto& broker, const CallOptions& patience) {
    settings = fetch_settings(context, broker, ResourceType::kTopic, {topic}, patience)[0];
  });
  return settings;
}

Output config_topic(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const std::string& name = arguments.text("TOPIC");
  (void)cluster.topic(name);
  const Duration timeout = timeout_of(context, arguments);
  const Changes changes = changes_of(arguments, ResourceType::kTopic, name);
  if (!changes.configs.empty()) return alter_settings(context, cluster, nullptr, changes, timeout);
  const Output shown =
      show_settings(context.console, topic_settings(context, cluster, name, timeout));
  return {shown.text, Json::object({{"topic", name}, {"settings", shown.json}})};
}

Output config_broker(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const std::string& selector = arguments.text("BROKER");
  const Duration timeout = timeout_of(context, arguments);
  Changes changes = changes_of(arguments, ResourceType::kBroker, "");
  // Kafka's cluster-wide default, which also holds for brokers that are down or are added later.
  if (!changes.configs.empty() && lower_case(selector) == "all") {
    return alter_settings(context, cluster, nullptr, changes, timeout);
  }
  std::vector<std::string> texts;
  std::vector<Json> brokers;
  for (const BrokerId id : select_brokers(cluster, {selector})) {
    const BrokerStatus& broker = cluster.broker(id);
    changes.name = std::to_string(raw(id));
    if (changes.configs.empty()) {
      const auto lists = fetch_settings(context, broker, changes.type, {changes.name}, {timeout});
      const Output shown = show_settings(context.console, lists[0]);
      texts.push_back(fmt::format("{}Broker {}\n{}", texts.empty() ? "" : "\n", id, shown.text));
      brokers.push_back(Json::object({{"broker", id}, {"settings", shown.json}}));
    } else {
      const Output altered = alter_settings(context, cluster, &broker, changes, timeout);
      texts.push_back(altered.text);
      brokers.push_back(altered.json);
    }
  }
  return {join(texts, "\n"), Json::object({{"brokers", Json::array(brokers)}})};
}

bool changes_settings(const Arguments& arguments) {
  return arguments.has("SETTING") || arguments.has("--delete");
}

Answer answer_with_setting(const std::string& value) {
  const auto number = integer_in(value);
  return number ? Answer::of(*number) : Answer::of(value);
}

Answer config_fact(Context& context, const Snapshot& cluster, const Subject& subject) {
  const std::string key = lower_case(subject.name);
  const Properties& overrides = cluster.topic(subject.topic).settings;
  if (overrides.contains(key)) return answer_with_setting(overrides.at(key));
  if (is_inert_topic_key(key, cluster.mode)) return {};
  if (find_topic_key(key, cluster.mode) == nullptr) {
    throw BadUsage(
        printable(check_topic_setting(key, "", cluster.mode).value_or("No such setting: " + key)));
  }
  try {
    const auto settings = topic_settings(context, cluster, subject.topic, context.units().session);
    const Setting* const setting = find_setting(settings, key);
    return setting && setting->value ? answer_with_setting(*setting->value) : Answer{};
  } catch (const Refused& refusal) {
    return Answer::unknown(refusal.what());
  }
}

}  // namespace

std::vector<Command> config_commands() {
  const Parameter set{"SETTING", setting_type(), "A setting to change", Count::kAny};
  const Parameter unset{"--delete", text_type("KEY"), "A setting to put back", Count::kAny};
  const Parameter timeout = timeout_parameter("How long to wait for an answer");
  return {{.words = "config topic",
           .summary = "Show or change a topic's settings",
           .example = "config topic orders min.insync.replicas=2",
           .traits = kActsOnCluster,
           .on_kafka = {write_topic_config},
           .parameters = {topic_parameter(), set, unset, timeout},
           .acts_with = changes_settings,
           .run = config_topic},
          {.words = "config broker",
           .summary = "Show or change a running broker's settings",
           .example = "config broker all unclean.leader.election.enable=true",
           .traits = kActsOnCluster,
           .on_kafka = {write_broker_config},
           .parameters = {{"BROKER", broker_type(), "The broker, or `all`", Count::kOne},
                          set,
                          unset,
                          timeout},
           .acts_with = changes_settings,
           .run = config_broker}};
}

FactDefinition config_definition() {
  return {"config", Subject::Kind::kTopicAndKey, "The value of a topic's setting", config_fact,
          Milliseconds(5)};
}

}  // namespace brokerlab::lab
