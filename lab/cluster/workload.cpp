#include "lab/cluster/workload.h"

#include <fmt/core.h>
#include <isa-l/crc.h>
#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/wire/produce.h"
#include "lab/command/errors.h"
#include "lab/command/table.h"

namespace brokerlab::lab {

std::string list_client_errors(const std::string& topic, const std::vector<ClientError>& troubles) {
  std::string text;
  for (const ClientError& trouble : troubles) {
    text += "\n  " + to_string(trouble.error);
    if (trouble.broker != kNoBroker) text += fmt::format(" at broker {}", trouble.broker);
    if (trouble.partition >= 0) text += fmt::format(" for {}-{}", topic, trouble.partition);
    if (!trouble.detail.empty()) text += ": " + printable(trouble.detail);
  }
  return text;
}

std::vector<std::string> error_names(const std::vector<ClientError>& troubles) {
  std::set<std::string> names;
  for (const ClientError& trouble : troubles) names.insert(to_string(trouble.error));
  return {names.begin(), names.end()};
}

void PartitionWrites::count_ack(BrokerId broker, Offset offset) {
  ++acked;
  if (!contains(brokers, broker)) brokers.push_back(broker);
  if (offset == kNoOffset) return;
  if (first_offset == kNoOffset || offset < first_offset) first_offset = offset;
  last_offset = offset;
}

WriteCounts total_of(const WritesByPartition& writes) {
  WriteCounts total;
  for (const auto& [partition, counts] : writes) {
    total.sent += counts.sent;
    total.acked += counts.acked;
    total.failed += counts.failed;
  }
  return total;
}

std::string awaited_by_reader(const ClientOptions& options, bool is_joining,
                              const std::set<std::int32_t>& unfinished) {
  if (is_joining) return "a place in group " + in_quotes(options.group);
  return "the end of " + name_partitions(options.topic, unfinished);
}

// It is never below Kafka's group.min.session.timeout.ms.
Duration member_session(const TimeUnits& units) {
  return std::clamp<Duration>(units.session, std::chrono::seconds{6}, std::chrono::minutes{1});
}

std::set<std::int32_t> all_partitions(const TopicStatus& topic) {
  std::set<std::int32_t> partitions;
  for (const PartitionStatus& status : topic.partitions) partitions.insert(status.partition.index);
  return partitions;
}

std::string name_partitions(const std::string& topic, const std::set<std::int32_t>& partitions) {
  constexpr std::size_t kNamedMax = 4;
  if (partitions.size() > kNamedMax) return counted(std::ssize(partitions), "partition");
  std::vector<std::string> names;
  names.reserve(partitions.size());
  for (const std::int32_t index : partitions)
    names.push_back(to_string(TopicPartition{topic, index}));
  return listed(names, "and");
}

std::string acks_name(std::int16_t acks) {
  return "acks=" + (acks == wire::kAcksAll ? "all" : std::to_string(acks));
}

std::int32_t partition_of_key(std::string_view key, std::size_t partition_count) {
  const std::uint32_t hash =
      crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(key.data()), key.size());
  return static_cast<std::int32_t>(hash % partition_count);
}

}  // namespace brokerlab::lab
