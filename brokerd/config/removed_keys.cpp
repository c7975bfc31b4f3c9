// The broker settings that an older Kafka had, and that tutorials and old files still have.
#include <fmt/core.h>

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

}  // namespace

std::optional<std::string> describe_removed_key(std::string_view name) {
  for (const RemovedKey& key : kRemovedKeys) {
    if (key.name != name) continue;
    return fmt::format("Kafka {} removed {}. {} replaced it.", key.release, name, key.replacement);
  }
  return std::nullopt;
}

}  // namespace brokerlab
