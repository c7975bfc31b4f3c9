// The broker settings that an older Kafka had, and that tutorials and old files still have.
#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "brokerd/config/config_keys.h"

namespace brokerlab {
namespace {

struct RemovedKey {
  std::string_view name;
  std::string_view release;  // The first release without it.
  std::string_view replacement;
};

constexpr RemovedKey kRemovedKeys[] = {
    {"port", "3.0", "listeners"},
    {"host.name", "3.0", "listeners"},
    {"advertised.port", "3.0", "advertised.listeners"},
    {"advertised.host.name", "3.0", "advertised.listeners"},
    {"quota.producer.default", "3.0", "The client quota producer_byte_rate"},
    {"quota.consumer.default", "3.0", "The client quota consumer_byte_rate"},
    {"zookeeper.sync.time.ms", "3.2", "Nothing"},
    {"replica.lag.max.messages", "0.9", "replica.lag.time.max.ms"},
    {"controller.message.queue.size", "0.9", "Nothing"},
    {"log.cleanup.interval.mins", "0.8.1", "log.retention.check.interval.ms"},
    {"log.flush.interval.ms.per.topic", "0.8.1", "A topic's flush.ms"},
    {"log.retention.bytes.per.topic", "0.8.1", "A topic's retention.bytes"},
    {"log.retention.hours.per.topic", "0.8.1", "A topic's retention.ms"},
    {"log.roll.hours.per.topic", "0.8.1", "A topic's segment.ms"},
    {"log.segment.bytes.per.topic", "0.8.1", "A topic's segment.bytes"},
};

// Kafka 3.9 has these, and Kafka 4.4 does not. A name that ends in a dot stands for all that begin
// with it. The first row that fits counts.
constexpr RemovedKey kKeysGoneWithKraft[] = {
    {"zookeeper.connect", "4", "controller.quorum.voters"},
    {"zookeeper.session.timeout.ms", "4", "broker.session.timeout.ms"},
    {"zookeeper.connection.timeout.ms", "4", "initial.broker.registration.timeout.ms"},
    {"zookeeper.", "4", "Nothing"},
    {"password.encoder.", "4", "Nothing"},
    {"broker.id.generation.enable", "4", "node.id"},
    {"reserved.broker.max.id", "4", "Nothing"},
    {"control.plane.listener.name", "4", "controller.listener.names"},
    {"controlled.shutdown.max.retries", "4", "Nothing"},
    {"controlled.shutdown.retry.backoff.ms", "4", "Nothing"},
    {"leader.imbalance.per.broker.percentage", "4", "Nothing"},
    {"inter.broker.protocol.version", "4", "The feature metadata.version"},
    {"eligible.leader.replicas.enable", "4", "The feature eligible.leader.replicas.version"},
    {"auto.include.jmx.reporter", "4", "metric.reporters"},
    {"delegation.token.master.key", "4", "delegation.token.secret.key"},
    {"group.coordinator.new.enable", "4", "Nothing"},
    {"group.share.enable", "4", "The feature share.version"},
    {"group.share.max.groups", "4", "Nothing"},
    {"metadata.log.segment.min.bytes", "4", "internal.metadata.log.segment.bytes"},
    {"offsets.commit.required.acks", "4", "Nothing"},
    {"log.message.downconversion.enable", "4", "Nothing"},
    {"message.downconversion.enable", "4", "Nothing"},
    {"log.message.format.version", "4", "Nothing"},
    {"message.format.version", "4", "Nothing"},
    {"log.message.timestamp.difference.max.ms", "4", "log.message.timestamp.after.max.ms"},
    {"message.timestamp.difference.max.ms", "4", "message.timestamp.after.max.ms"},
    // These two are ours, and have no release.
    {"lab.registry.tick.ms"},
    {"lab.reachability.check"},
};

const RemovedKey* find_removed(std::span<const RemovedKey> keys, std::string_view name) {
  for (const RemovedKey& key : keys) {
    if (key.name.ends_with('.') ? name.starts_with(key.name) : name == key.name) return &key;
  }
  return nullptr;
}

}  // namespace

bool is_gone_with_kraft(std::string_view name) {
  return find_removed(kKeysGoneWithKraft, name) != nullptr;
}

std::optional<std::string> describe_removed_key(std::string_view name, ClusterMode mode) {
  const RemovedKey* key = find_removed(kRemovedKeys, name);
  if (key == nullptr && mode == ClusterMode::kKraft) key = find_removed(kKeysGoneWithKraft, name);
  if (key == nullptr) return std::nullopt;
  if (key->release.empty()) return fmt::format("{} works only in ZooKeeper mode.", name);
  return fmt::format("Kafka {} removed {}. {} replaced it.", key->release, printable(name),
                     key->replacement);
}

}  // namespace brokerlab
