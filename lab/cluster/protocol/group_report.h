// What a group's coordinator says about it, together with the high watermark of each partition.
#pragma once
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "brokerd/wire/group_admin.h"
#include "lab/cluster/protocol/call.h"

namespace brokerlab::lab {

struct GroupProgress {
  std::optional<Offset> committed;
  std::optional<Offset> high_watermark;  // Nothing while no leader runs.
  Offset log_start{0};
  std::optional<std::string> member_id;
  // A member that starts at such a commit continues where its auto.offset.reset says.
  bool is_beyond_log = false;

  // As Kafka's tool shows it, so it may be negative.
  [[nodiscard]] std::optional<std::int64_t> lag() const {
    if (!committed || !high_watermark) return std::nullopt;
    return *high_watermark - *committed;
  }
  // The lag for sums, which is never negative. Nothing if the commit lies beyond the log's end.
  [[nodiscard]] std::optional<std::int64_t> records_left() const;
};

struct GroupReport {
  TopicPartition home;  // Its partition of __consumer_offsets.
  BrokerId coordinator = kNoBroker;
  wire::DescribeGroupsResponse::Group group;
  // All partitions of each topic that the group reads.
  std::map<TopicPartition, GroupProgress> partitions;

  [[nodiscard]] bool exists() const { return coordinator != kNoBroker && group.state != "Dead"; }
  // A partition with no commit counts from the start of its log. Nothing if the group has no
  // partition, if the high watermark of one is not known, or if a commit lies beyond its log.
  [[nodiscard]] std::optional<std::int64_t> total_lag() const;
};

// Completes a report that has the group's assignments and commits.
void add_high_watermarks(const Snapshot& cluster, GroupReport& report);

// One try. Throws Refused, with Kafka's error, if no coordinator can answer at present.
[[nodiscard]] GroupReport ask_coordinator(Context& context, const Snapshot& cluster,
                                          const std::string& group, Duration timeout);

struct GroupListing {
  struct Entry {
    wire::ListGroupsResponse::Group group;
    BrokerId coordinator;
  };
  std::vector<Entry> entries;  // A group is in it twice if two brokers believe that they have it.
  std::vector<std::string> gaps;  // Sentences that say why groups may be missing.
};

// Asks those of these brokers that may answer.
[[nodiscard]] GroupListing list_groups(Context& context, const Snapshot& cluster,
                                       const BrokerList& brokers, Duration timeout);

}  // namespace brokerlab::lab
