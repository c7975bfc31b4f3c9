#include "brokerd/kraft/controller/striped_placement.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "brokerd/metadata/placement.h"

namespace brokerlab::kraft {
namespace {

struct Rack {
  BrokerList unfenced;
  BrokerList fenced;
};

// std::shuffle would give another order with each standard library, and so would a seed.
void shuffle_items(auto& items, Random& random) {
  for (std::size_t left = items.size(); left > 1; --left)
    std::swap(items[left - 1], items[random.below(left)]);
}

void turn_by_one(auto& items) {
  if (!items.empty()) std::rotate(items.begin(), items.begin() + 1, items.end());
}

BrokerList take_stripe(const std::vector<Rack>& racks, std::size_t factor) {
  const auto first =
      std::ranges::find_if(racks, [](const Rack& rack) { return !rack.unfenced.empty(); });
  BrokerList replicas{first->unfenced.front()};
  for (std::size_t round = 0; replicas.size() < factor; ++round) {
    for (const Rack& rack : racks) {
      const std::size_t unfenced = rack.unfenced.size();
      if (round >= unfenced + rack.fenced.size()) continue;
      const BrokerId next = round < unfenced ? rack.unfenced[round] : rack.fenced[round - unfenced];
      if (next != replicas.front() && replicas.size() < factor) replicas.push_back(next);
    }
  }
  return replicas;
}

void turn_used_lists(std::vector<Rack>& racks, const BrokerList& used) {
  turn_by_one(racks);
  for (Rack& rack : racks) {
    for (BrokerList* list : {&rack.unfenced, &rack.fenced}) {
      if (!list->empty() && contains(used, list->front())) turn_by_one(*list);
    }
  }
}

}  // namespace

std::optional<Refusal> check_registered_replicas(const ClusterImage& image,
                                                 const BrokerList& replicas) {
  if (auto refusal = check_replica_list(replicas)) return refusal;
  for (const BrokerId broker : replicas) {
    if (image.registration(broker) != nullptr) continue;
    return Refusal{
        Error::kInvalidReplicaAssignment,
        fmt::format("Broker {} has never registered. Start it first, or name another.", broker)};
  }
  return std::nullopt;
}

std::optional<Refusal> place_in_stripes(const std::vector<const Registration*>& brokers,
                                        std::int64_t count, std::int64_t factor, Random& random,
                                        std::vector<BrokerList>& placed) {
  const std::int64_t factor_max =
      std::min<std::int64_t>(std::ssize(brokers), kReplicasPerPartitionMax);
  if (factor < 1 || factor > factor_max) {
    return Refusal{Error::kInvalidReplicationFactor,
                   fmt::format("The replication factor is {}, but with {} registered brokers it "
                               "must be from 1 to {}. Lower it, or start more brokers.",
                               factor, brokers.size(), factor_max)};
  }
  const auto unfenced = std::ranges::count(brokers, false, &Registration::is_fenced);
  if (unfenced == 0)
    return Refusal{Error::kInvalidReplicationFactor, "All brokers are fenced. Start one of them."};

  std::map<std::optional<std::string>, Rack> by_name;
  for (const Registration* broker : brokers) {
    Rack& rack = by_name[broker->rack];
    (broker->is_fenced ? rack.fenced : rack.unfenced).push_back(broker->broker);
  }
  std::vector<Rack> racks;
  racks.reserve(by_name.size());
  for (auto& [name, rack] : by_name) racks.push_back(std::move(rack));

  // In a lap each unfenced broker could lead once. The first lap keeps the order of the ids, and
  // begins anywhere. Each later one is shuffled.
  const auto begin_lap = [&](auto& items, bool is_first) {
    if (!is_first) return shuffle_items(items, random);
    for (auto turns = items.empty() ? 0 : random.below(items.size()); turns > 0; --turns)
      turn_by_one(items);
  };
  for (std::int64_t index = 0; index < count; ++index) {
    if (index % unfenced == 0) {
      begin_lap(racks, index == 0);
      for (Rack& rack : racks) {
        begin_lap(rack.unfenced, index == 0);
        begin_lap(rack.fenced, index == 0);
      }
    }
    placed.push_back(take_stripe(racks, factor));
    turn_used_lists(racks, placed.back());
  }
  return std::nullopt;
}

}  // namespace brokerlab::kraft
