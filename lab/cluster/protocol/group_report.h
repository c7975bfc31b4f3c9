// What a group's coordinator says of it, beside how far each partition's leader has got.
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
  TopicPartition home;  // In __consumer_offsets.
  BrokerId coordinator = kNoBroker;
  wire::DescribeGroupsResponse::Group group;
  std::map<TopicPartition, GroupProgress> partitions;  // All, of each topic that it has a share in.

  [[nodiscard]] bool exists() const { return coordinator != kNoBroker && group.state != "Dead"; }
};

// One try. Throws Refused, with Kafka's error, if no coordinator can answer at present.
[[nodiscard]] GroupReport ask_coordinator(Context& context, const Snapshot& cluster,
                                          const std::string& group, Duration timeout);

}  // namespace brokerlab::lab
