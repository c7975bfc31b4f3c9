#include "brokerd/admin/config_change.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "brokerd/base/text.h"
#include "brokerd/metadata/topic_name.h"

namespace brokerlab {
namespace {

using Edit = wire::IncrementalAlterConfigsRequest::Config;
using wire::ConfigOperation;
using wire::ResourceType;

std::string entity_of(const ConfigChange& change) {
  const std::string& name = change.resource.name;
  if (change.resource.type == ResourceType::kTopic) return znode::topic_entity(name);
  return name.empty() ? znode::kDefaultBrokerEntity : "brokers/" + name;
}

std::string edit_list(std::string_view list, const Edit& edit) {
  const std::vector<std::string_view> named = split(*edit.value, ',');
  std::vector<std::string_view> items = split(list, ',');
  std::erase_if(items,
                [&](auto item) { return item.empty() || std::ranges::count(named, item) > 0; });
  if (edit.operation == ConfigOperation::kAppend)
    items.insert(items.end(), named.begin(), named.end());
  std::string joined;
  for (const std::string_view item : items) joined.append(joined.empty() ? "" : ",").append(item);
  return joined;
}

std::optional<Refusal> apply_edit(const Edit& edit, bool of_topic, Properties& settings) {
  if (edit.operation == ConfigOperation::kDelete) {
    settings.erase(edit.name);
    return std::nullopt;
  }
  if (raw(edit.operation) < 0 || edit.operation > ConfigOperation::kSubtract) {
    return Refusal{Error::kUnknownServerError, "There is no such operation."};
  }
  if (!edit.value) return Refusal{Error::kInvalidRequest, printable(edit.name) + " has no value."};
  const ConfigKey* key = of_topic ? find_topic_key(edit.name) : find_broker_key(edit.name);
  if (!of_topic && key != nullptr && !key->dynamic) {
    return Refusal{Error::kInvalidRequest,
                   edit.name + " is read only at start. Restart the broker with the new value."};
  }
  std::string value = *edit.value;
  if (edit.operation != ConfigOperation::kSet) {
    if (key == nullptr || key->type != ConfigKey::Type::kList) {
      return Refusal{Error::kInvalidConfig, printable(edit.name) + " is not a list."};
    }
    value = edit_list(settings.emplace(edit.name, key->default_value).first->second, edit);
  }
  const auto problem = (of_topic ? check_topic_setting : check_broker_setting)(edit.name, value);
  if (problem) return Refusal{of_topic ? Error::kInvalidConfig : Error::kInvalidRequest, *problem};
  settings[edit.name] = value;
  return std::nullopt;
}

// The new note replaces the older ones, since any note makes a broker read everything.
std::vector<shm::Op> ops_for_change(const std::string& entity, const Properties& settings,
                                    const Reading& node, const Reading& notes) {
  const std::string path = znode::config(entity);
  const std::string payload = znode::encode_config(settings);
  std::vector ops{node.exists ? set_node(path, payload, node.stat.version)
                              : create_node(path, payload)};
  const std::string folder = std::string(znode::kConfigChanges) + '/';
  for (const std::string& note : notes.children) ops.push_back(delete_node(folder + note));
  ops.push_back(create_node(folder + "config_change_", znode::encode_config_change(entity)));
  ops.back().sequential = true;
  return ops;
}

}  // namespace

std::optional<Refusal> check_config_resource(const BrokerContext& broker, ResourceType type,
                                             const std::string& name) {
  if (type == ResourceType::kTopic) {
    if (const auto problem = check_topic_name(name)) {
      return Refusal{Error::kInvalidTopicException, *problem};
    }
    if (broker.metadata.topics().contains(name)) return std::nullopt;
    return Refusal{Error::kUnknownTopicOrPartition, fmt::format("There is no topic '{}'.", name)};
  }
  if (type != ResourceType::kBroker) {
    return Refusal{Error::kInvalidRequest, "Only topics and brokers have settings here."};
  }
  if (name.empty() || name == std::to_string(raw(broker.id))) return std::nullopt;
  return Refusal{Error::kInvalidRequest, fmt::format("This is broker {}. Ask broker {} itself.",
                                                     broker.id, printable(name))};
}

void change_config(BrokerContext& broker, const ConfigChange& change,
                   const std::function<void(std::optional<Refusal>)>& done) {
  const auto& [type, name, edits] = change.resource;
  if (auto refusal = check_config_resource(broker, type, name)) {
    // Here Kafka only looks the name up.
    if (type == ResourceType::kTopic) refusal->error = Error::kUnknownTopicOrPartition;
    return done(refusal);
  }
  std::set<std::string_view> named;
  for (const Edit& edit : edits) {
    if (named.insert(edit.name).second) continue;
    return done(Refusal{Error::kInvalidRequest, printable(edit.name) + " is named twice."});
  }

  const auto on_outcome = [&broker, change, done](const shm::Outcome& outcome) {
    if (outcome.code == shm::Code::kOk) return done(std::nullopt);
    if (outcome.code == shm::Code::kBadArguments) {
      return done(Refusal{Error::kInvalidConfig, "The settings are too large to store."});
    }
    change_config(broker, change, done);  // Another change got in first.
  };
  const auto on_read = [&broker, change, done, on_outcome](const Readings& nodes) {
    const bool of_topic = change.resource.type == ResourceType::kTopic;
    if (of_topic && !nodes[0].exists) {
      return done(Refusal{Error::kUnknownTopicOrPartition, "The topic has just been deleted."});
    }
    Properties settings;
    if (!change.replaces_all) settings = znode::parse_config(nodes[0].data).value_or(settings);
    for (const Edit& edit : change.resource.configs) {
      if (auto refusal = apply_edit(edit, of_topic, settings)) return done(refusal);
    }
    if (change.validate_only) return done(std::nullopt);
    broker.platform.registry.write(ops_for_change(entity_of(change), settings, nodes[0], nodes[1]),
                                   change.cause, on_outcome);
  };
  broker.platform.registry.read(
      {{znode::config(entity_of(change))}, {znode::kConfigChanges, Read::What::kChildren}},
      on_read);
}

}  // namespace brokerlab
