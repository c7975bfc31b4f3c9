#include "lab/explain/why/folder_owners.h"

#include <fmt/core.h>
#include <algorithm>
#include <utility>

#include "brokerd/events/broker.h"
#include "brokerd/events/ctl.h"

namespace brokerlab::lab {

FolderOwners::FolderOwners(const Evidence& evidence) : cluster_(evidence.cluster) {
  using namespace event;
  if (evidence.events.last({kinds_of<Swap>()}) == nullptr) return;
  BrokerId first_of_swap =
      kNoBroker;  // A swap is recorded as one event for each of its two brokers.
  evidence.events.for_each(
      {kinds_of<Swap, Wipe, BrokerStarting, BrokerRegistered>()}, [&](const JournalEntry& entry) {
        const BrokerId broker = subject_of(entry);
        if (entry.event.what.is<BrokerStarting>()) {
          // In KRaft mode an empty folder is formatted before the start.
          if (cluster_.is_kraft() && owner_at(broker) == kNoBroker) owner_at(broker) = broker;
        } else if (!entry.event.what.is<Swap>()) {
          owner_at(broker) = entry.event.what.is<Wipe>() ? kNoBroker : broker;
        } else if (first_of_swap == kNoBroker) {
          first_of_swap = broker;
        } else {
          std::swap(owner_at(broker), owner_at(std::exchange(first_of_swap, kNoBroker)));
        }
      });
}

std::optional<BrokerId> FolderOwners::foreign_owner(BrokerId broker) const {
  const auto found = owners_.find(broker);
  if (found == owners_.end() || found->second == broker || found->second == kNoBroker)
    return std::nullopt;
  return found->second;
}

std::vector<std::string> FolderOwners::give_back(BrokerId broker) {
  std::vector<std::string> commands;
  while (const auto owner = foreign_owner(broker)) {
    const BrokerStatus* const other = cluster_.find(*owner);
    if (other != nullptr && !other->process && owner_at(*owner) != *owner) {
      commands.push_back(fmt::format("swap {} {}", broker, *owner));
      std::swap(owner_at(broker), owner_at(*owner));
      continue;
    }
    // The owner has been given a new folder, and has no use for this one.
    const auto own =
        std::ranges::find_if(owners_, [&](const auto& held) { return held.second == broker; });
    commands.push_back(own != owners_.end() ? fmt::format("swap {} {}", broker, own->first)
                                            : fmt::format("wipe {}", broker));
    if (own != owners_.end()) own->second = *owner;
    owner_at(broker) = broker;
  }
  return commands;
}

}  // namespace brokerlab::lab
