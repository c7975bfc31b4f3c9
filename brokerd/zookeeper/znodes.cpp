#include "brokerd/zookeeper/znodes.h"

#include <algorithm>
#include <stdexcept>

#include "brokerd/base/json_text.h"
#include "brokerd/base/text.h"
#include "brokerd/config/listeners.h"
#include "brokerd/config/value_check.h"
#include "brokerd/metadata/placement.h"
#include "shm/host_crash.h"

namespace brokerlab::znode {
namespace {

using Json = nlohmann::json;

// These leave room to count on, without an overflow.
constexpr std::int64_t kStoredEpochMax = 2'000'000'000;
constexpr std::int64_t kStoredProducerIdMax = std::int64_t{1} << 62;

template <class Extract>
auto parse_with(std::string_view payload, Extract extract)
    -> std::optional<decltype(extract(Json{}))> {
  try {
    return extract(parse_stored_json(payload));
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void require_sound(bool is_sound) {
  if (!is_sound) throw std::invalid_argument("no broker writes such a payload");
}

template <class Number>
Number number_between(const Json& json, std::int64_t min, std::int64_t max) {
  require_sound(json.is_number_integer() && json >= min && json <= max);
  return static_cast<Number>(json.get<std::int64_t>());
}

BrokerList broker_list_in(const Json& json) {
  require_sound(json.is_array() && json.size() <= 2 * kReplicasPerPartitionMax);
  BrokerList brokers;
  for (const Json& item : json) {
    const auto id = number_between<BrokerId>(item, 0, INT32_MAX);
    require_sound(!contains(brokers, id));
    brokers.push_back(id);
  }
  return brokers;
}

// A word in the place of a number would be read as 0, and a retention of 0 deletes every record.
bool has_its_type(const std::string& name, std::string_view value) {
  const ConfigKey* key = find_topic_key(name);
  if (key == nullptr) key = find_broker_key(name);
  using enum ConfigKey::Type;
  const bool is_whole_number =
      key != nullptr && (key->type == kInt || key->type == kShort || key->type == kLong);
  return !is_whole_number || integer_in(value).has_value();
}

// A replica must be left, whether a move finishes or is cancelled.
bool is_usable(const Assignment& assignment) {
  const auto has_replica_outside = [&](const BrokerList& list) {
    return std::ranges::any_of(assignment.replicas,
                               [&](BrokerId id) { return !contains(list, id); });
  };
  const auto is_replica = [&](BrokerId id) { return contains(assignment.replicas, id); };
  return has_replica_outside(assignment.adding) && has_replica_outside(assignment.removing) &&
         std::ranges::all_of(assignment.adding, is_replica) &&
         std::ranges::all_of(assignment.removing, is_replica);
}

}  // namespace

const std::vector<std::string>& skeleton() {
  static const std::vector<std::string> kPaths = {
      "/cluster",    "/brokers",       kBrokerIds,     kBrokerSequence, kTopics,
      "/config",     kTopicConfigs,    kBrokerConfigs, kConfigChanges,  "/admin",
      kDeleteTopics, kProducerIdBlock, kReachability};
  return kPaths;
}

bool is_of_kafka(std::string_view path) {
  const std::string_view top = path.substr(0, path.find('/', 1));
  return top == kController || top == kControllerEpoch || top == shm::kHostCrashedPath ||
         std::ranges::count(skeleton(), top) > 0;
}

std::string child(std::string_view parent, std::string_view name) {
  return std::string(parent).append("/").append(name);
}
std::string broker(BrokerId id) { return kBrokerIds + ('/' + std::to_string(raw(id))); }
std::string topic(const std::string& name) { return kTopics + ('/' + name); }
std::string partitions(const std::string& name) { return topic(name) + "/partitions"; }
std::string partition(const TopicPartition& id) {
  return partitions(id.topic) + '/' + std::to_string(id.index);
}
std::string partition_state(const TopicPartition& id) { return partition(id) + "/state"; }
std::string deletion_mark(const std::string& name) { return kDeleteTopics + ('/' + name); }
std::string topic_entity(const std::string& name) { return "topics/" + name; }
std::string broker_entity(BrokerId id) { return "brokers/" + std::to_string(raw(id)); }
std::string config(const std::string& entity) { return "/config/" + entity; }

std::optional<std::string> child_name(std::string_view path, std::string_view parent) {
  const std::size_t slash = path.rfind('/');
  if (slash != parent.size() || !path.starts_with(parent)) return std::nullopt;
  return std::string(path.substr(slash + 1));
}

std::optional<BrokerId> broker_in(std::string_view path, std::string_view parent) {
  const std::string name = child_name(path, parent).value_or("");
  const auto number = parse_integer(name);
  if (!number || *number < 0 || *number > INT32_MAX || name != std::to_string(*number))
    return std::nullopt;
  return static_cast<BrokerId>(*number);
}

// The path is /brokers/topics/TOPIC/partitions/INDEX/state.
std::optional<TopicPartition> partition_of_state(std::string_view path) {
  if (!path.starts_with(kTopics) || !path.ends_with("/state")) return std::nullopt;
  const auto parts = split(path, '/');
  const auto index = parts.size() == 7 ? parse_integer(parts[5]) : std::nullopt;
  if (!index) return std::nullopt;
  return TopicPartition{std::string(parts[3]), static_cast<std::int32_t>(*index)};
}

std::string encode_cluster_id(const std::string& id) {
  return format_json({{"version", "1"}, {"id", id}});
}

std::optional<std::string> parse_cluster_id(std::string_view payload) {
  return parse_with(payload, [](const Json& json) { return json.at("id").get<std::string>(); });
}

std::string encode_controller(BrokerId id, std::int64_t timestamp_ms) {
  return format_json({{"version", 2},
                      {"brokerid", id},
                      {"timestamp", std::to_string(timestamp_ms)},
                      {"kraftControllerEpoch", -1}});
}

std::optional<BrokerId> parse_controller(std::string_view payload) {
  return parse_with(payload, [](const Json& json) {
    return number_between<BrokerId>(json.at("brokerid"), 0, INT32_MAX);
  });
}

std::optional<ControllerEpoch> parse_controller_epoch(std::string_view payload) {
  return parse_with(payload, [](const Json& json) {
    return number_between<ControllerEpoch>(json, 0, kStoredEpochMax);
  });
}

std::string encode_broker(const BrokerInfo& broker, std::int64_t timestamp_ms) {
  Json json = {{"version", 5},
               {"host", broker.endpoint.host},
               {"port", broker.endpoint.port},
               {"endpoints", Json::array()},
               {"listener_security_protocol_map", Json::object()},
               {"jmx_port", -1},
               {"timestamp", std::to_string(timestamp_ms)},
               {"features", Json::object()}};
  for (const ListenerAddress& listener : broker.listeners) {
    json["endpoints"].push_back(to_string(listener));
    json["listener_security_protocol_map"][listener.name] = kPlaintext;
  }
  if (broker.rack) json["rack"] = *broker.rack;
  return format_json(json);
}

std::optional<BrokerInfo> parse_broker(BrokerId id, std::string_view payload, std::int64_t czxid) {
  return parse_with(payload, [&](const Json& json) {
    BrokerInfo broker{
        id,
        BrokerEpoch{czxid},
        {json.at("host").get<std::string>(), number_between<int>(json.at("port"), 0, UINT16_MAX)}};
    if (json.contains("rack")) broker.rack = json.at("rack").get<std::string>();
    for (const Json& text : json.at("endpoints")) {
      if (const auto listener = parse_listener(text.get<std::string>()))
        broker.listeners.push_back(*listener);
    }
    return broker;
  });
}

std::string encode_topic(const TopicInfo& topic) {
  Json json = {{"version", 3},
               {"topic_id", to_string(topic.id)},
               {"partitions", Json::object()},
               {"adding_replicas", Json::object()},
               {"removing_replicas", Json::object()}};
  for (std::size_t index = 0; index < topic.partitions.size(); ++index) {
    const Assignment& assignment = topic.partitions[index];
    const std::string key = std::to_string(index);
    json["partitions"][key] = assignment.replicas;
    if (!assignment.adding.empty()) json["adding_replicas"][key] = assignment.adding;
    if (!assignment.removing.empty()) json["removing_replicas"][key] = assignment.removing;
  }
  return format_json(json);
}

std::optional<TopicInfo> parse_topic(std::string_view payload) {
  return parse_with(payload, [](const Json& json) {
    TopicInfo topic{.id = parse_uuid(json.at("topic_id").get<std::string>()).value()};
    for (std::size_t index = 0; index < json.at("partitions").size(); ++index) {
      const std::string key = std::to_string(index);
      topic.partitions.push_back(
          {broker_list_in(json.at("partitions").at(key)),
           broker_list_in(json.at("adding_replicas").value(key, Json::array())),
           broker_list_in(json.at("removing_replicas").value(key, Json::array()))});
      require_sound(is_usable(topic.partitions.back()));
    }
    require_sound(!topic.partitions.empty());
    return topic;
  });
}

std::string encode_partition_state(const LeaderAndIsr& state) {
  Json json = {{"version", 1},
               {"leader", state.leader},
               {"leader_epoch", state.leader_epoch},
               {"controller_epoch", state.controller_epoch},
               {"isr", state.isr}};
  if (state.recovering) json["leader_recovery_state"] = 1;
  return format_json(json);
}

std::optional<LeaderAndIsr> parse_partition_state(std::string_view payload,
                                                  std::int32_t node_version) {
  return parse_with(payload, [&](const Json& json) {
    LeaderAndIsr state{
        .leader = number_between<BrokerId>(json.at("leader"), -1, INT32_MAX),
        .leader_epoch = number_between<LeaderEpoch>(json.at("leader_epoch"), 0, kStoredEpochMax),
        .isr = broker_list_in(json.at("isr")),
        .partition_epoch = PartitionEpoch{node_version},
        .recovering = json.value("leader_recovery_state", 0) == 1,
        .controller_epoch =
            number_between<ControllerEpoch>(json.at("controller_epoch"), 0, kStoredEpochMax)};
    require_sound(!state.isr.empty());
    return state;
  });
}

std::string encode_config(const Properties& settings) {
  return format_json({{"version", 1}, {"config", settings}});
}

std::optional<Properties> parse_config(std::string_view payload) {
  return parse_with(payload, [](const Json& json) {
    auto settings = json.at("config").get<Properties>();
    for (const auto& [name, value] : settings) require_sound(has_its_type(name, value));
    return settings;
  });
}

std::string encode_producer_ids(const ProducerIdsRecord& block) {
  return format_json({{"version", 1},
                      {"broker", block.broker},
                      {"block_start", std::to_string(block.first)},
                      {"block_end", std::to_string(block.last)}});
}

std::optional<ProducerIdsRecord> parse_producer_ids(std::string_view payload) {
  return parse_with(payload, [](const Json& json) {
    const ProducerIdsRecord block{json.at("broker").get<BrokerId>(),
                                  std::stoll(json.at("block_start").get<std::string>()),
                                  std::stoll(json.at("block_end").get<std::string>())};
    require_sound(block.last >= 0 && block.last <= kStoredProducerIdMax);
    return block;
  });
}

std::string encode_reachability(const BrokerList& unreachable) {
  return format_json({{"version", 1}, {"unreachable", unreachable}});
}

std::optional<BrokerList> parse_reachability(std::string_view payload) {
  return parse_with(payload,
                    [](const Json& json) { return json.at("unreachable").get<BrokerList>(); });
}

std::string encode_config_change(const std::string& entity) {
  return format_json({{"version", 2}, {"entity_path", entity}});
}

}  // namespace brokerlab::znode
