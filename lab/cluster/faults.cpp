#include "lab/cluster/faults.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "brokerd/wire/api_key.h"
#include "lab/cluster/nodes.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

using shm::Fault;

bool same_matter(const Fault& one, const Fault& other) {
  return one.kind == other.kind && one.subject == other.subject && one.target == other.target &&
         one.request_key == other.request_key;
}

// Describes the cuts from all peers, all clients or the registry, in the words of the `isolate`
// command that would make them.
void describe_isolation(const shm::FaultTable& table, shm::Party node, const shm::Voters& voters,
                        std::vector<std::string>& phrases) {
  const bool to_peers = table.named_cut(node, shm::kPeers) != nullptr;
  const bool from_peers = table.named_cut(shm::kPeers, node) != nullptr;
  const bool inbound = table.named_cut(node, node) != nullptr;
  std::vector<std::string> parties;
  if (to_peers && from_peers) parties.emplace_back(voters.is_broker(node) ? "peers" : "brokers");
  if (table.named_cut(shm::kClients, node) != nullptr && !inbound) parties.emplace_back("clients");
  if (table.named_cut(node, shm::kRegistry) != nullptr) {
    const char* const controllers = voters.has(node) ? "the other controllers" : "the controllers";
    parties.emplace_back(voters.ids.empty() ? "the registry" : controllers);
  }
  if (!parties.empty()) phrases.push_back("isolated from " + listed(parties, "and"));
  if (inbound) phrases.emplace_back("inbound connections dropped");
  if (to_peers && !from_peers) phrases.emplace_back("outbound connections dropped");
}

std::string name_parties(BrokerList nodes, const shm::Voters& voters) {
  std::ranges::sort(nodes);
  BrokerList brokers;
  BrokerList controllers;
  for (const BrokerId id : nodes) (voters.is_broker(raw(id)) ? brokers : controllers).push_back(id);
  return name_nodes(brokers, controllers);
}

void describe_links(const shm::FaultTable& table, shm::Party node, const shm::Voters& voters,
                    std::vector<std::string>& phrases) {
  BrokerList both_ways;
  BrokerList one_way;
  for (const Fault& fault : table.faults) {
    if (fault.kind != Fault::Kind::kCut || fault.subject != node) continue;
    if (fault.target < 0 || fault.target == node) continue;
    (table.named_cut(fault.target, node) != nullptr ? both_ways : one_way)
        .push_back(BrokerId{fault.target});
  }
  if (!both_ways.empty()) phrases.push_back("cut from " + name_parties(both_ways, voters));
  if (!one_way.empty()) phrases.push_back("cannot connect to " + name_parties(one_way, voters));
}

void describe_delays(const shm::FaultTable& table, shm::Party node, const shm::Voters& voters,
                     std::vector<std::string>& phrases) {
  std::map<std::int64_t, BrokerList> receivers_by_delay;
  for (const Fault& fault : table.faults) {
    if (fault.kind == Fault::Kind::kDelay && fault.subject == node)
      receivers_by_delay[fault.delay_ns].push_back(BrokerId{fault.target});
  }
  for (const auto& [delay_ns, receivers] : receivers_by_delay) {
    phrases.push_back(fmt::format("{} delay to {}", format_duration(Duration(delay_ns)),
                                  name_parties(receivers, voters)));
  }
}

std::string describe_slowness(const Fault& fault) {
  std::vector<std::string> parts;
  if (fault.delay_ns > 0) parts.push_back(format_duration(Duration(fault.delay_ns)) + " delay");
  if (fault.bytes_per_second > 0) parts.push_back(format_size(fault.bytes_per_second) + "/s");
  return join(parts, ", ");
}

}  // namespace

void change_faults(Context& context, const std::function<void(shm::FaultTable&)>& change) {
  if (context.nodes().change_faults(change)) return;
  throw Refused(
      fmt::format("A lab holds at most {} faults, where each direction of a link is one. "
                  "Lift some with: ctl heal",
                  shm::kFaultsMax));
}

void put_fault(shm::FaultTable& table, const Fault& fault) {
  for (Fault& present : table.faults) {
    if (!same_matter(present, fault)) continue;
    if (fault.kind != Fault::Kind::kCut) present = fault;
    return;
  }
  table.faults.push_back(fault);
}

void lift_faults(shm::FaultTable& table, const BrokerList& brokers) {
  std::erase_if(table.faults, [&](const Fault& fault) {
    return contains(brokers, BrokerId{fault.subject}) ||
           (fault.has_target() && contains(brokers, BrokerId{fault.target}));
  });
}

void blame_silence(Context& context, const Snapshot& cluster, BrokerId broker, EventId cause) {
  const BrokerStatus& status = cluster.broker(broker);
  // If the broker is silent already, the first cause stays.
  if (cluster.beats(status)) context.nodes().blame(status, cause);
}

const std::vector<std::string>& trap_action_names() {
  static const std::vector<std::string> names = {"hangup", "kill", "pause", "isolate"};
  return names;
}

std::string describe_fault(const Fault& fault) {
  std::string text(shm::kind_of(fault).label);
  if (fault.kind == Fault::Kind::kTrap) {
    return fmt::format("{}: {} {} its next {}", text, trap_action_names().at(raw(fault.action)),
                       fault.after_handling != 0 ? "after" : "before",
                       wire::to_string(static_cast<wire::ApiKey>(fault.request_key)));
  }
  if (fault.after_bytes > 0) text += " after " + format_size(fault.after_bytes);
  const std::string slowness = describe_slowness(fault);
  return slowness.empty() ? text : text + " (" + slowness + ")";
}

shm::Voters voters_of(const Snapshot& cluster) {
  shm::Voters voters;
  for (const BrokerStatus& controller : cluster.controllers) {
    voters.ids.push_back(raw(controller.id));
    voters.are_brokers = controller.is_broker;
  }
  return voters;
}

std::vector<std::string> describe_faults(const shm::FaultTable& table, BrokerId node,
                                         const shm::Voters& voters) {
  std::vector<std::string> phrases;
  describe_isolation(table, raw(node), voters, phrases);
  describe_links(table, raw(node), voters, phrases);
  describe_delays(table, raw(node), voters, phrases);
  for (const Fault& fault : table.faults) {
    if (!fault.has_target() && fault.subject == raw(node)) {
      phrases.push_back(describe_fault(fault));
    }
  }
  return phrases;
}

}  // namespace brokerlab::lab
