#include "brokerd/metadata/placement.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <map>
#include <set>

namespace brokerlab {
namespace {

// The brokers in a circle, taken from each rack in turn, so that neighbours differ in rack.
struct Ring {
  std::vector<BrokerInfo> brokers;
  std::size_t rack_count = 0;
};

Ring make_ring(std::vector<BrokerInfo> brokers) {
  std::ranges::sort(brokers, {}, &BrokerInfo::id);
  const bool by_rack = all_have_racks(brokers);
  std::map<std::optional<std::string>, std::vector<BrokerInfo>> racks;
  for (BrokerInfo& broker : brokers) {
    if (!by_rack) broker.rack.reset();  // One rack for all.
    racks[broker.rack].push_back(broker);
  }
  Ring ring{.rack_count = racks.size()};
  for (std::size_t round = 0; ring.brokers.size() < brokers.size(); ++round) {
    for (const auto& [name, members] : racks) {
      if (round < members.size()) ring.brokers.push_back(members[round]);
    }
  }
  return ring;
}

BrokerList place_partition(const Ring& ring, std::size_t first, std::size_t shift,
                           std::size_t factor) {
  const std::size_t size = ring.brokers.size();
  BrokerList replicas{ring.brokers[first].id};
  std::set racks_used{ring.brokers[first].rack};
  for (std::size_t step = shift * ring.rack_count; replicas.size() < factor; ++step) {
    const BrokerInfo& candidate = ring.brokers[(first + 1 + step % (size - 1)) % size];
    if (contains(replicas, candidate.id)) continue;
    // A rack gets its second replica only when every rack has one.
    if (racks_used.contains(candidate.rack) && racks_used.size() < ring.rack_count) continue;
    replicas.push_back(candidate.id);
    racks_used.insert(candidate.rack);
  }
  return replicas;
}

}  // namespace

std::optional<Refusal> check_replica_list(const BrokerList& replicas) {
  if (replicas.empty() || replicas.size() > kReplicasPerPartitionMax) {
    return Refusal{Error::kInvalidReplicaAssignment,
                   fmt::format("A partition has 1 to {} replicas.", kReplicasPerPartitionMax)};
  }
  const std::set<BrokerId> distinct(replicas.begin(), replicas.end());
  if (distinct.size() == replicas.size() && *distinct.begin() >= BrokerId{0}) return std::nullopt;
  return Refusal{
      Error::kInvalidReplicaAssignment,
      fmt::format(
          "{} is not a valid list of replicas. Name each broker at most once, by an id that is "
          "not negative.",
          to_string(replicas))};
}

bool all_have_racks(const std::vector<BrokerInfo>& brokers) {
  return std::ranges::all_of(brokers, [](const BrokerInfo& broker) { return !!broker.rack; });
}

std::vector<BrokerList> assign_replicas(std::vector<BrokerInfo> brokers, std::size_t count,
                                        std::size_t factor, PlacementDraws draws,
                                        std::size_t first_index) {
  const std::size_t size = brokers.size();
  assert(factor >= 1 && factor <= size);
  const Ring ring = make_ring(std::move(brokers));
  std::vector<BrokerList> assignment;
  for (std::size_t index = first_index; index < first_index + count; ++index) {
    // Each lap pairs a leader with other followers, so that its death spreads its load.
    if (index > 0 && index % size == 0) ++draws.shift;
    assignment.push_back(place_partition(ring, (index + draws.start) % size, draws.shift, factor));
  }
  return assignment;
}

}  // namespace brokerlab
