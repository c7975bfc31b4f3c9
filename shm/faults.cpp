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

bool FaultTable::reaches_registry(Party broker) const {
  return !outage && find_cut(broker, kRegistry) == nullptr;
}

void FaultTable::isolate(Party broker, EventId cause) {
  const auto cut = [&](Party opener, Party acceptor) {
    for (const Fault& fault : faults) {
      if (fault.kind == Fault::Kind::kCut && fault.subject == opener && fault.target == acceptor) {
        return;
      }
    }
    faults.push_back(
        {.kind = Fault::Kind::kCut, .subject = opener, .target = acceptor, .cause = cause});
  };
  cut(broker, kPeers);
  cut(kPeers, broker);
  cut(kClients, broker);
  cut(broker, kRegistry);
}

}  // namespace brokerlab::shm
