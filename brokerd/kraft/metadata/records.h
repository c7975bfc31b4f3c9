// The records of the topic __cluster_metadata, in Kafka's format. Most of them state a change, and
// cluster_image.h works out the result.
#pragma once
#include <string_view>
#include <variant>

#include "brokerd/kraft/metadata/origin.h"
#include "brokerd/wire/broker_registration.h"
#include "brokerd/wire/configs.h"

namespace brokerlab::kraft {

struct RecordType {
  std::uint8_t id = 0;
  std::uint8_t version = 0;  // This one is written. It and the earlier ones can be read.
};

namespace record {

struct RegisterBroker {
  static constexpr RecordType kType{0, 4};
  BrokerId broker = kNoBroker;
  bool is_migrating = false;
  Uuid incarnation;
  BrokerEpoch epoch = kNoBrokerEpoch;
  std::vector<wire::RegisteredListener> listeners;
  std::vector<wire::SupportedFeature> features;
  std::optional<std::string> rack;
  bool is_fenced = true;
  bool is_shutting_down = false;
  std::optional<std::vector<Uuid>> directories;
  bool operator==(const RegisterBroker&) const = default;
  static void describe(auto& wire, auto& self) {
    wire.field(self.broker);
    if (wire.version() >= 2) wire.field(self.is_migrating);
    wire.field(self.incarnation);
    wire.field(self.epoch);
    wire.field(self.listeners);
    wire.field(self.features);
    wire.field(self.rack);
    wire.field(self.is_fenced);
    if (wire.version() >= 1) wire.field(self.is_shutting_down);
    wire.tagged(0, self.directories);
  }
};

struct UnregisterBroker {
  static constexpr RecordType kType{1, 0};
  BrokerId broker = kNoBroker;
  BrokerEpoch epoch = kNoBrokerEpoch;
  static void describe(auto& wire, auto& self) {
    wire.field(self.broker);
    wire.field(self.epoch);
  }
};

struct Topic {
  static constexpr RecordType kType{2, 0};
  std::string name;
  Uuid id;
  static void describe(auto& wire, auto& self) {
    wire.field(self.name);
    wire.field(self.id);
  }
};

// A new partition, or in a snapshot any partition.
struct Partition {
  static constexpr RecordType kType{3, 2};
  std::int32_t index = 0;
  Uuid topic;
  BrokerList replicas;
  BrokerList isr;
  BrokerList removing;
  BrokerList adding;
  BrokerId leader = kNoBroker;
  LeaderEpoch leader_epoch{0};
  PartitionEpoch partition_epoch{0};
  std::vector<Uuid> directories;
  std::optional<bool> recovering;
  std::optional<BrokerList> elr;
  std::optional<BrokerList> last_known_elr;
  static void describe(auto& wire, auto& self) {
    wire.field(self.index);
    wire.field(self.topic);
    wire.field(self.replicas);
    wire.field(self.isr);
    wire.field(self.removing);
    wire.field(self.adding);
    wire.field(self.leader);
    wire.field(self.leader_epoch);
    wire.field(self.partition_epoch);
    if (wire.version() >= 1) wire.field(self.directories);
    wire.tagged(0, self.recovering);
    wire.tagged(1, self.elr);
    wire.tagged(2, self.last_known_elr);
  }
};

struct Config {
  static constexpr RecordType kType{4, 0};
  wire::ResourceType type{};
  std::string resource;  // A topic's name, a broker's id, or empty for the default of all brokers.
  std::string key;
  std::optional<std::string> value;  // Nothing removes the setting.
  static void describe(auto& wire, auto& self) {
    wire.field(self.type);
    wire.field(self.resource);
    wire.field(self.key);
    wire.field(self.value);
  }
};

// A field that is left out keeps its value. The record has no epochs, because each reader counts
// them: every record raises the partition epoch, and one with a leader raises the leader epoch.
struct PartitionChange {
  static constexpr RecordType kType{5, 2};
  std::int32_t index = 0;
  Uuid topic;
  std::optional<BrokerList> isr;
  std::optional<BrokerId> leader;
  std::optional<BrokerList> replicas;
  std::optional<BrokerList> removing;
  std::optional<BrokerList> adding;
  std::optional<bool> recovering;
  std::optional<BrokerList> elr;
  std::optional<BrokerList> last_known_elr;
  std::optional<std::vector<Uuid>> directories;
  bool operator==(const PartitionChange&) const = default;
  static void describe(auto& wire, auto& self) {
    wire.field(self.index);
    wire.field(self.topic);
    wire.tagged(0, self.isr);
    wire.tagged(1, self.leader);
    wire.tagged(2, self.replicas);
    wire.tagged(3, self.removing);
    wire.tagged(4, self.adding);
    wire.tagged(5, self.recovering);
    wire.tagged(6, self.elr);
    wire.tagged(7, self.last_known_elr);
    wire.tagged(8, self.directories);
  }
};

struct RemoveTopic {
  static constexpr RecordType kType{9, 0};
  Uuid id;
  static void describe(auto& wire, auto& self) { wire.field(self.id); }
};

struct FeatureLevel {
  static constexpr RecordType kType{12, 0};
  std::string name;
  std::int16_t level = 0;
  static void describe(auto& wire, auto& self) {
    wire.field(self.name);
    wire.field(self.level);
  }
};

struct ProducerIds {
  static constexpr RecordType kType{15, 0};
  BrokerId broker = kNoBroker;
  BrokerEpoch epoch = kNoBrokerEpoch;
  std::int64_t next_id = 0;  // The first id that has not been given to a broker.
  static void describe(auto& wire, auto& self) {
    wire.field(self.broker);
    wire.field(self.epoch);
    wire.field(self.next_id);
  }
};

enum class Fencing : std::int8_t { kUnfence = -1, kFence = 1 };

struct BrokerRegistrationChange {
  static constexpr RecordType kType{17, 3};
  BrokerId broker = kNoBroker;
  BrokerEpoch epoch = kNoBrokerEpoch;
  std::optional<Fencing> fencing;
  std::optional<bool> is_shutting_down;
  static void describe(auto& wire, auto& self) {
    wire.field(self.broker);
    wire.field(self.epoch);
    wire.tagged(0, self.fencing);
    wire.tagged(1, self.is_shutting_down);
  }
};

// It keeps the log moving, so that every node can tell that it is up to date.
struct NoOp {
  static constexpr RecordType kType{20, 0};
  static void describe(auto& /*wire*/, auto& /*self*/) {}
};

struct ClearElr {
  static constexpr RecordType kType{28, 0};
  std::string topic;  // Empty stands for all topics.
  static void describe(auto& wire, auto& self) { wire.field(self.topic); }
};

// A record that real Kafka writes and that has no effect here, such as RegisterController.
struct Other {
  RecordType type;
};

}  // namespace record

using AnyRecord =
    std::variant<record::Other, record::RegisterBroker, record::UnregisterBroker, record::Topic,
                 record::Partition, record::Config, record::PartitionChange, record::RemoveTopic,
                 record::FeatureLevel, record::ProducerIds, record::BrokerRegistrationChange,
                 record::NoOp, record::ClearElr>;

// The value of one record in the log.
struct LogEntry {
  AnyRecord record;
  std::optional<Origin> origin;  // No-ops, snapshots and real Kafka's records have none.
};

[[nodiscard]] std::string encode_entry(const LogEntry& entry);  // The record must not be Other.
[[nodiscard]] std::optional<LogEntry> decode_entry(std::string_view value);  // Nothing if damaged.

}  // namespace brokerlab::kraft
