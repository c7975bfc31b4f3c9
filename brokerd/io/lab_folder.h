// Where things are in a lab's folder. A node finds the folder through `zookeeper.connect`, or in
// KRaft mode through `lab.folder`.
#pragma once
#include <string>

#include "brokerd/base/event.h"

namespace brokerlab::io {

struct LabFolder {
  std::string path;

  [[nodiscard]] std::string shm() const { return path + "/shm"; }
  [[nodiscard]] std::string events() const { return path + "/events"; }
  [[nodiscard]] std::string journal(const std::string& actor) const {
    return events() + "/" + actor + ".jsonl";
  }
  [[nodiscard]] std::string tap() const { return path + "/tap"; }
  [[nodiscard]] std::string time_off() const { return path + "/time-off"; }
  // How much of each of the broker's files has been synced.
  [[nodiscard]] std::string sync_ledger(BrokerId broker) const {
    return shm() + "/synced-" + std::to_string(raw(broker));
  }
};

}  // namespace brokerlab::io
