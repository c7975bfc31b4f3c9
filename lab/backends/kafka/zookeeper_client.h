// Just enough of a client to write to the real ZooKeeper of a run on Kafka.
#pragma once
#include <vector>

#include "shm/znode.h"

namespace brokerlab::lab {

// It opens a session, sends one multi, and closes the session. Throws std::runtime_error if
// ZooKeeper does not answer.
[[nodiscard]] shm::Outcome write_to_zookeeper(const std::vector<shm::Op>& ops);

}  // namespace brokerlab::lab
