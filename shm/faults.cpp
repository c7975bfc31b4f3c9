// Questions that a broker's I/O layer asks of the fault table.
#include "shm/faults.h"

#include <algorithm>
#include <stdexcept>

namespace brokerlab::shm {
namespace {

bool covers(Party named, Party end, Party other_end) {
  if (named == kPeers) return end >= 0 && end != other_end;
  return named == end;
}

FaultTable::DiskFailure disk_failure(const FaultTable& table, Party broker, int FaultKind::*error) {
  for (const FaultKind& kind : kFaultKinds) {
    const Fault* const fault = kind.*error != 0 ? table.find(kind.kind, broker) : nullptr;
    if (fault != nullptr && fault->after_bytes == 0) return {kind.*error, fault->cause};
  }
  return {};
}

}  // namespace

bool Voters::has(Party node) const { return std::ranges::find(ids, node) != ids.end(); }

const FaultKind& kind_of(const Fault& fault) {
  const auto* const found = std::ranges::find(kFaultKinds, fault.kind, &FaultKind::kind);
  if (found == std::end(kFaultKinds)) throw std::runtime_error("The fault table is damaged.");
  return *found;
}

const FaultKind* find_fault_kind(std::string_view name) {
  const auto* const found = std::ranges::find(kFaultKinds, name, &FaultKind::name);
  return found == std::end(kFaultKinds) ? nullptr : found;
}

FaultTable::DiskFailure FaultTable::write_failure(Party broker) const {
  return disk_failure(*this, broker, &FaultKind::write_error);
}

FaultTable::DiskFailure FaultTable::read_failure(Party broker) const {
  return disk_failure(*this, broker, &FaultKind::read_error);
}

const Fault* FaultTable::find_cut(Party opener, Party acceptor) const {
  for (const Fault& fault : faults) {
    if (fault.kind == Fault::Kind::kCut && covers(fault.subject, opener, acceptor) &&
        covers(fault.target, acceptor, opener)) {
      return &fault;
    }
  }
  return nullptr;
}

const Fault* FaultTable::find(Fault::Kind kind, Party subject) const {
  for (const Fault& fault : faults) {
    if (fault.kind == kind && fault.subject == subject) return &fault;
  }
  return nullptr;
}

const Fault* FaultTable::find_delay(Party sender, Party receiver) const {
  for (const Fault& fault : faults) {
    if (fault.kind == Fault::Kind::kDelay && fault.subject == sender && fault.target == receiver) {
      return &fault;
    }
  }
  return nullptr;
}

std::int64_t FaultTable::round_trip_delay_ns(Party one, Party other) const {
  std::int64_t total = 0;
  for (const Fault* delay : {find_delay(one, other), find_delay(other, one)}) {
    if (delay != nullptr) total += delay->delay_ns;
  }
  return total;
}

bool FaultTable::reaches_registry(Party broker) const {
  return !outage && find_cut(broker, kRegistry) == nullptr;
}

bool FaultTable::drops_to_controller(const Fault& fault, Party opener, Party controller,
                                     const Voters& voters) const {
  // A combined node's link to its own controller does not leave the machine.
  if (fault.kind != Fault::Kind::kCut || opener == controller) return false;
  const auto is = [&](Party subject, Party target) {
    return fault.subject == subject && fault.target == target;
  };
  if (is(opener, controller) || is(opener, kRegistry)) return true;
  if (is(controller, controller)) return true;  // All that comes to its ports is dropped.
  if (voters.has(opener)) return is(controller, kRegistry);  // Controllers are cut both ways.
  // The cut of a combined node from its peers leaves its controller alone, unless that is cut too.
  const bool is_spared = voters.are_brokers && named_cut(controller, kRegistry) == nullptr;
  return opener != kClients && is(kPeers, controller) && !is_spared;
}

const Fault* FaultTable::find_controller_cut(Party opener, Party controller,
                                             const Voters& voters) const {
  for (const Fault& fault : faults) {
    if (drops_to_controller(fault, opener, controller, voters)) return &fault;
  }
  return nullptr;
}

bool FaultTable::reaches_controller(Party opener, Party controller, const Voters& voters) const {
  if (outage && voters.is_broker(opener)) return false;
  return find_controller_cut(opener, controller, voters) == nullptr;
}

const Fault* FaultTable::named_cut(Party opener, Party acceptor) const {
  for (const Fault& fault : faults) {
    if (fault.kind == Fault::Kind::kCut && fault.subject == opener && fault.target == acceptor) {
      return &fault;
    }
  }
  return nullptr;
}

void FaultTable::isolate(Party broker, EventId cause) {
  const auto cut = [&](Party opener, Party acceptor) {
    if (named_cut(opener, acceptor) != nullptr) return;
    faults.push_back(
        {.kind = Fault::Kind::kCut, .subject = opener, .target = acceptor, .cause = cause});
  };
  cut(broker, kPeers);
  cut(kPeers, broker);
  cut(kClients, broker);
  cut(broker, kRegistry);
}

}  // namespace brokerlab::shm
