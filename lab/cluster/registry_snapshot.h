// How every back end of ZooKeeper mode gets its metadata: from the registry's tree.
#pragma once
#include "brokerd/zookeeper/read_image.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

[[nodiscard]] inline Snapshot recorded_snapshot(const shm::Tree& registry) {
  return recorded_snapshot(zookeeper::read_image(registry), registry.last_zxid());
}

}  // namespace brokerlab::lab
