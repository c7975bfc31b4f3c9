// All that the page draws of one moment, be that the present or a moment of a recording.
#pragma once
#include <map>
#include <optional>

#include "lab/cluster/load_report.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

// What the lab's own clients have done with a topic.
struct ClientCounts {
  std::int64_t acked = 0;
  std::int64_t failed = 0;
  std::optional<std::int64_t> lost;  // Only an audit can tell.
  std::optional<std::int64_t> read;
  std::optional<LoadReport> load;
};

struct PageSnapshot {
  Snapshot cluster;
  BrokerList reporters;  // Those with a node in /lab_reachability.
  std::map<std::string, ClientCounts> clients;
};

[[nodiscard]] Json page_snapshot_json(const PageSnapshot& page);

// One point of each plot. Lag is how many records the furthest follower is behind its leader.
[[nodiscard]] Json sample_json(const Snapshot& cluster, double writes_per_second,
                               std::optional<Duration> wait);

}  // namespace brokerlab::lab
