// Questions that a broker's I/O layer asks of the fault table.
#include "shm/faults.h"

namespace brokerlab::shm {
namespace {

bool covers(Party named, Party end, Party other_end) {
  if (named == kPeers) return end >= 0 && end != other_end;
  return named == end;
}

}  // namespace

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
