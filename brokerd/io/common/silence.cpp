#include "brokerd/io/common/silence.h"

#include <algorithm>
#include <vector>

#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"

namespace brokerlab::io {
namespace {

EventId earliest_event(std::vector<EventId> events) {
  std::erase(events, EventId::kNone);
  return events.empty() ? EventId::kNone : std::ranges::min(events);
}

}  // namespace

void SilenceNotes::follow(const JournalEntry& entry) {
  using namespace event;
  const EventDetails& what = entry.event.what;
  const bool silences = what.is<Kill, Powercut, Pause, BrokerStopped, BrokerHalted, Crashed>();
  if (!silences && !what.is<Resume, BrokerStarting, BrokerJoined>()) return;
  const auto node = entry.event.broker ? entry.event.broker : broker_of_actor(entry.actor);
  if (!node) return;
  const shm::Silence note = get(*node);
  if (silences) {
    // A power cut of a node that is down already is not what has silenced it.
    if (note.cause == EventId::kNone || note.has_restarted || !what.is<Powercut>())
      set(*node, {entry.id});
  } else if (what.is<BrokerStarting>()) {
    if (note.cause != EventId::kNone) set(*node, {note.cause, true});
  } else if (what.is<Resume>() || note.has_restarted) {
    set(*node, {});
  }
}

EventId cause_of_silence(const SilenceNotes& notes, const shm::FaultTable& table,
                         const shm::Voters& voters, BrokerId self, BrokerId from,
                         BrokerId controller) {
  std::vector<EventId> causes;
  // A broker's new process does not renew the session of the process before it. A controller's new
  // process is heard at once.
  const bool is_about_session = self == controller && voters.is_broker(raw(from));
  const shm::Silence sender = notes.get(from);
  if (!sender.has_restarted || is_about_session) causes.push_back(sender.cause);
  if (const shm::Silence receiver = notes.get(controller); !receiver.has_restarted)
    causes.push_back(receiver.cause);

  if (table.outage && voters.is_broker(raw(from))) causes.push_back(table.outage_cause);
  for (const shm::Fault& fault : table.faults) {
    if (table.drops_to_controller(fault, raw(from), raw(controller), voters))
      causes.push_back(fault.cause);
  }
  if (const EventId first = earliest_event(causes); first != EventId::kNone) return first;

  // A slow node may still answer in time, so slowness counts only if nothing else is in the way.
  for (const shm::Fault& fault : table.faults) {
    const bool is_slow = fault.kind == shm::Fault::Kind::kSlow ||
                         (fault.kind == shm::Fault::Kind::kDiskSlow && fault.after_bytes == 0);
    if (is_slow && (fault.subject == raw(from) || fault.subject == raw(controller)))
      causes.push_back(fault.cause);
  }
  return earliest_event(causes);
}

}  // namespace brokerlab::io
