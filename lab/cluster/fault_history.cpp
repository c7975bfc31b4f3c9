#include "lab/cluster/fault_history.h"

#include <algorithm>

#include "brokerd/wire/api_key.h"
#include "lab/cluster/faults.h"

namespace brokerlab::lab {
namespace {

// 0 if it is none of them.
std::ptrdiff_t place_of(const Event& event, const char* fact, const std::vector<std::string>& all) {
  const auto found = std::ranges::find(all, fact_of<std::string>(event, fact).value_or(""));
  return found == all.end() ? 0 : found - all.begin();
}

shm::Fault fault_in(const JournalEntry& entry) {
  const Event& event = entry.event;
  const auto api = wire::parse_api_key(fact_of<std::string>(event, "request").value_or(""));
  return {.kind = static_cast<shm::Fault::Kind>(place_of(event, "fault", fault_names())),
          .subject = raw(subject_of(entry)),
          .request_key = api ? raw(*api) : 0,
          .action = static_cast<shm::Fault::Action>(place_of(event, "action", trap_action_names())),
          .after_handling = number_of(event, "after") != 0 ? 1 : 0,
          .delay_ns = number_of(event, "delay_ns"),
          .bytes_per_second = number_of(event, "bytes_per_second"),
          .after_bytes = number_of(event, "after_bytes"),
          .cause = entry.id};
}

void spring_trap(shm::FaultTable& table, const JournalEntry& entry) {
  const auto trap = std::ranges::find(table.faults, entry.event.cause, &shm::Fault::cause);
  if (trap == table.faults.end()) return;
  const shm::Fault sprung = *trap;
  table.faults.erase(trap);
  if (sprung.action == shm::Fault::Action::kIsolate) table.isolate(sprung.subject, entry.id);
}

}  // namespace

void add_facts_of_links(Event& event, const std::vector<Link>& links) {
  BrokerList openers;
  BrokerList acceptors;
  for (const auto [opener, acceptor] : links) {
    openers.push_back(BrokerId{opener});
    acceptors.push_back(BrokerId{acceptor});
  }
  event.facts.insert(event.facts.end(), {{"openers", openers}, {"acceptors", acceptors}});
}

std::vector<Fact> facts_of_fault(const shm::Fault& fault) {
  const Fact name{"fault", fault_names().at(raw(fault.kind))};
  if (fault.kind == shm::Fault::Kind::kTrap) {
    return {name,
            {"request", wire::to_string(static_cast<wire::ApiKey>(fault.request_key))},
            {"action", trap_action_names().at(raw(fault.action))},
            {"after", fault.after_handling}};
  }
  return {name,
          {"delay_ns", fault.delay_ns},
          {"bytes_per_second", fault.bytes_per_second},
          {"after_bytes", fault.after_bytes}};
}

void replay_faults(shm::FaultTable& table, const JournalEntry& entry) {
  const Event& event = entry.event;
  if (event.kind == "trap-sprung") spring_trap(table, entry);
  if (entry.actor != "ctl") return;
  const BrokerList openers = brokers_of(event, "openers");
  const BrokerList acceptors = brokers_of(event, "acceptors");
  for (std::size_t i = 0; i < std::min(openers.size(), acceptors.size()); ++i) {
    put_fault(table, {.subject = raw(openers[i]), .target = raw(acceptors[i]), .cause = entry.id});
  }
  if (fact_of<std::string>(event, "fault")) put_fault(table, fault_in(entry));
  if (event.kind == "outage" && !std::exchange(table.outage, true)) table.outage_cause = entry.id;
  if (event.kind == "heal") lift_faults(table, brokers_of(event, "brokers"));
  if (event.kind == "lab-up" || event.kind == "lab-down" || number_of(event, "everything") != 0) {
    table = {};
  }
}

}  // namespace brokerlab::lab
