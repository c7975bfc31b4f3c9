// Kafka's znodes: their paths and their payloads. Anybody may write to them, so a parser returns
// nothing for a payload that no broker could have written.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "brokerd/metadata/records.h"

namespace brokerlab::znode {

inline constexpr const char* kClusterId = "/cluster/id";
inline constexpr const char* kController = "/controller";
inline constexpr const char* kControllerEpoch = "/controller_epoch";
inline constexpr const char* kBrokerIds = "/brokers/ids";
inline constexpr const char* kBrokerSequence = "/brokers/seqid";
inline constexpr const char* kTopics = "/brokers/topics";
inline constexpr const char* kTopicConfigs = "/config/topics";
inline constexpr const char* kBrokerConfigs = "/config/brokers";
inline constexpr const char* kConfigChanges = "/config/changes";
inline constexpr const char* kDeleteTopics = "/admin/delete_topics";
inline constexpr const char* kProducerIdBlock = "/latest_producer_id_block";
inline constexpr const char* kReachability = "/lab_reachability";  // Not Kafka's.
inline constexpr const char* kDefaultBrokerEntity = "brokers/<default>";

// The persistent nodes that a starting broker creates if they are missing. Parents come first.
[[nodiscard]] const std::vector<std::string>& skeleton();

// True if brokers read this node, or one above it.
[[nodiscard]] bool is_of_kafka(std::string_view path);

[[nodiscard]] std::string child(std::string_view parent, std::string_view name);
[[nodiscard]] std::string broker(BrokerId id);
[[nodiscard]] std::string topic(const std::string& name);
[[nodiscard]] std::string partitions(const std::string& topic);
[[nodiscard]] std::string partition(const TopicPartition& partition);
[[nodiscard]] std::string partition_state(const TopicPartition& partition);
[[nodiscard]] std::string deletion_mark(const std::string& topic);
// An entity is what settings belong to: "topics/orders", "brokers/2" or kDefaultBrokerEntity.
[[nodiscard]] std::string topic_entity(const std::string& topic);
[[nodiscard]] std::string broker_entity(BrokerId id);
[[nodiscard]] std::string config(const std::string& entity);

// These three take a path apart. Each returns nothing if the path has another form.
[[nodiscard]] std::optional<std::string> child_name(std::string_view path, std::string_view parent);
[[nodiscard]] std::optional<BrokerId> broker_in(std::string_view path, std::string_view parent);
[[nodiscard]] std::optional<TopicPartition> partition_of_state(std::string_view path);

[[nodiscard]] std::string encode_cluster_id(const std::string& id);
[[nodiscard]] std::optional<std::string> parse_cluster_id(std::string_view payload);

[[nodiscard]] std::string encode_controller(BrokerId id, std::int64_t timestamp_ms);
[[nodiscard]] std::optional<BrokerId> parse_controller(std::string_view payload);
[[nodiscard]] std::optional<ControllerEpoch> parse_controller_epoch(std::string_view payload);

[[nodiscard]] std::string encode_broker(const BrokerInfo& broker, std::int64_t timestamp_ms);
// The broker epoch is not in the payload. It is the zxid that created the znode.
[[nodiscard]] std::optional<BrokerInfo> parse_broker(BrokerId id, std::string_view payload,
                                                     std::int64_t czxid);

[[nodiscard]] std::string encode_topic(const TopicInfo& topic);
[[nodiscard]] std::optional<TopicInfo> parse_topic(std::string_view payload);

[[nodiscard]] std::string encode_partition_state(const LeaderAndIsr& state);
// The partition epoch is not in the payload. It is the version of the znode.
[[nodiscard]] std::optional<LeaderAndIsr> parse_partition_state(std::string_view payload,
                                                                std::int32_t node_version);

[[nodiscard]] std::string encode_config(const Properties& settings);
[[nodiscard]] std::optional<Properties> parse_config(std::string_view payload);

[[nodiscard]] std::string encode_producer_ids(const ProducerIdsRecord& block);
[[nodiscard]] std::optional<ProducerIdsRecord> parse_producer_ids(std::string_view payload);

[[nodiscard]] std::string encode_reachability(const BrokerList& unreachable);
[[nodiscard]] std::optional<BrokerList> parse_reachability(std::string_view payload);

[[nodiscard]] std::string encode_config_change(const std::string& entity);

}  // namespace brokerlab::znode
