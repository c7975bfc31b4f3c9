// What a group's coordinator says about it, together with the high watermark of each partition.
#pragma once
#include <map>
#include <optional>
#include <set>
#include <string>

#include "brokerd/wire/group_admin.h"
#include "lab/cluster/protocol/call.h"

namespace brokerlab::lab {

struct GroupProgress {
  std::optional<Offset> committed;
  std::optional<Offset> high_watermark;  // Nothing while no leader runs.
  Offset log_start{0};
  std::optional<std::string> member_id;

  [[nodiscard]] std::optional<std::int64_t> lag() const {
    if (!committed || !high_watermark) return std::nullopt;
    return *high_watermark - *committed;
  }
};

struct GroupReport {
  TopicPartition home;  // Its partition of __consumer_offsets.
  BrokerId coordinator = kNoBroker;
  wire::DescribeGroupsResponse::Group group;
  // All partitions of each topic that the group reads.
  std::map<TopicPartition, GroupProgress> partitions;

  [[nodiscard]] bool exists() const { return coordinator != kNoBroker && group.state != "Dead"; }
};

// One try. Throws Refused, with Kafka's error, if no coordinator can answer at present.
[[nodiscard]] GroupReport ask_coordinator(Context& context, const Snapshot& cluster,
                                          const std::string& group, Duration timeout);

}  // namespace brokerlab::lab
