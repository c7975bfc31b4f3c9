// What has silenced a node, in KRaft mode. With ZooKeeper, the node's session carries this.
#pragma once
#include "shm/event_id.h"

namespace brokerlab::shm {

struct Silence {
  EventId cause = EventId::kNone;  // The event that ended or paused its process.
  bool has_restarted = false;      // A new process runs, which has not registered as a broker.
};

}  // namespace brokerlab::shm
