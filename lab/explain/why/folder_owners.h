// Whose log folder each broker has, after the swaps in the journals. A broker refuses to start with
// another's.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lab/explain/why/evidence.h"

namespace brokerlab::lab {

class FolderOwners {
 public:
  explicit FolderOwners(const Evidence& evidence);

  // Nothing if the broker has its own folder, or an empty one.
  [[nodiscard]] std::optional<BrokerId> foreign_owner(BrokerId broker) const;
  // Gives the broker a folder with which it can start, and returns the commands that do the same.
  [[nodiscard]] std::vector<std::string> give_back(BrokerId broker);

 private:
  [[nodiscard]] BrokerId& owner_at(BrokerId broker) {
    return owners_.try_emplace(broker, broker).first->second;
  }

  const Snapshot& cluster_;
  std::map<BrokerId, BrokerId> owners_;  // It is kNoBroker for an empty folder.
};

}  // namespace brokerlab::lab
