// All that the page draws of one moment, be that the present or a moment of a recording.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lab/cluster/load_report.h"
#include "lab/cluster/snapshot.h"
#include "lab/explain/audit/outside_clients.h"
#include "lab/explain/audit/transaction_tally.h"

namespace brokerlab::lab {

// The writes of one client id from outside the lab, with one acks setting.
struct ProducerCounts {
  std::string client;
  std::int16_t acks = -1;
  std::int64_t acked = 0;  // With acks=0, what the leaders received.
  std::optional<std::int64_t> lost;
};

// The few producers that lost most, and then all others together under the name kOtherClients.
[[nodiscard]] std::vector<ProducerCounts> producers_to_draw(const OutsideAudit& audit);

// What clients have done with a topic. Only the lab's own clients report failures and reads.
struct ClientCounts {
  std::int64_t acked = 0;
  std::int64_t failed = 0;
  std::optional<std::int64_t> lost;  // Only an audit can tell.
  std::optional<std::int64_t> read;
  std::optional<LoadReport> load;
  std::vector<ProducerCounts> outside;  // These are part of `acked` and `lost`.
  std::vector<SeenMarker> markers;      // The latest in the leaders' logs.
};

struct PageSnapshot {
  Snapshot cluster;
  BrokerList reporters;  // Those with a node in /lab_reachability.
  std::map<std::string, ClientCounts> clients;
  BrokerList power_lost;  // Stopped brokers whose logs may be shorter than they last posted.
};

// `live` has the fields that only a running lab can give.
[[nodiscard]] Json page_snapshot_json(const PageSnapshot& page, const Json::Fields& live = {});

// A process that is still starting does not renew the session of the process before it.
[[nodiscard]] bool renews_session(const Snapshot& cluster, const BrokerStatus& broker);

// One point of each plot. Lag is how many records the furthest follower is behind its leader.
[[nodiscard]] Json sample_json(const Snapshot& cluster, double writes_per_second,
                               std::optional<Duration> wait);

}  // namespace brokerlab::lab
