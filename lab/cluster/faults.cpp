#include "lab/cluster/faults.h"

#include <fmt/core.h>

#include <algorithm>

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

bool names_cut(const shm::FaultTable& table, shm::Party opener, shm::Party acceptor) {
  const Fault cut{.subject = opener, .target = acceptor};
  return std::ranges::any_of(table.faults, [&](const Fault& f) { return same_matter(f, cut); });
}

// Describes the cuts from all peers, all clients or the registry, in the words of the `isolate`
// command that would make them.
void describe_isolation(const shm::FaultTable& table, shm::Party broker,
                        std::vector<std::string>& phrases) {
  const bool to_peers = names_cut(table, broker, shm::kPeers);
  const bool from_peers = names_cut(table, shm::kPeers, broker);
  const bool inbound = names_cut(table, broker, broker);
  std::vector<std::string> parties;
  if (to_peers && from_peers) parties.emplace_back("peers");
  if (names_cut(table, shm::kClients, broker) && !inbound) parties.emplace_back("clients");
  if (names_cut(table, broker, shm::kRegistry)) parties.emplace_back("the registry");
  if (!parties.empty()) phrases.push_back("isolated from " + listed(parties, "and"));
  if (inbound) phrases.emplace_back("inbound connections dropped");
  if (to_peers && !from_peers) phrases.emplace_back("outbound connections dropped");
}

void describe_links(const shm::FaultTable& table, shm::Party broker,
                    std::vector<std::string>& phrases) {
  BrokerList both_ways;
  BrokerList one_way;
  for (const Fault& fault : table.faults) {
    if (fault.kind != Fault::Kind::kCut || fault.subject != broker) continue;
    if (fault.target < 0 || fault.target == broker) continue;
    (names_cut(table, fault.target, broker) ? both_ways : one_way)
        .push_back(BrokerId{fault.target});
  }
  std::ranges::sort(both_ways);
  std::ranges::sort(one_way);
  if (!both_ways.empty()) phrases.push_back("cut from " + name_brokers(both_ways));
  if (!one_way.empty()) phrases.push_back("cannot connect to " + name_brokers(one_way));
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
           (fault.kind == Fault::Kind::kCut && contains(brokers, BrokerId{fault.target}));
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

std::vector<std::string> describe_faults(const shm::FaultTable& table, BrokerId broker) {
  std::vector<std::string> phrases;
  describe_isolation(table, raw(broker), phrases);
  describe_links(table, raw(broker), phrases);
  for (const Fault& fault : table.faults) {
    if (fault.kind != Fault::Kind::kCut && fault.subject == raw(broker)) {
      phrases.push_back(describe_fault(fault));
    }
  }
  return phrases;
}

}  // namespace brokerlab::lab
