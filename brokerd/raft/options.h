// What one node needs to know to take part in the quorum. The comments name Kafka's settings.
#pragma once
#include <cstdint>
#include <map>
#include <string>

#include "brokerd/base/ids.h"
#include "brokerd/base/time.h"
#include "brokerd/base/uuid.h"

namespace brokerlab::raft {

inline constexpr std::int16_t kQuorumFetchVersion = 18;  // The newest version of Fetch.

struct Options {
  BrokerId id = kNoBroker;
  std::string cluster_id;
  Uuid directory_id;
  // controller.quorum.voters. A node that is not among them is an observer.
  std::map<BrokerId, Endpoint> voters;
  std::string listener = "CONTROLLER";  // The first of controller.listener.names.

  Duration fetch_timeout = Milliseconds{2000};     // controller.quorum.fetch.timeout.ms
  Duration election_timeout = Milliseconds{1000};  // controller.quorum.election.timeout.ms
  Duration request_timeout = Milliseconds{2000};   // controller.quorum.request.timeout.ms
  Duration retry_backoff = Milliseconds{20};       // controller.quorum.retry.backoff.ms

  // metadata.log.max.record.bytes.between.snapshots
  std::int64_t bytes_between_snapshots = 20 << 20;
  // metadata.log.max.snapshot.interval.ms. With zero, only the bytes count.
  Duration snapshot_interval = Milliseconds{3'600'000};
  std::int64_t segment_bytes = 8 << 20;  // metadata.log.segment.bytes
  // metadata.max.retention.bytes. Past it, old snapshots and the records below them are deleted.
  std::int64_t retention_bytes = 4 << 20;

  // lab.quorum.first.leader names this node. In a new cluster it does not wait for a timeout.
  bool stands_first = false;
  // That setting names another node. In a new cluster this one leaves it time to start.
  bool another_stands_first = false;
};

}  // namespace brokerlab::raft
