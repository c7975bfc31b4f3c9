#include "lab/explain/why/causes.h"

#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/registry.h"
#include "brokerd/events/replica.h"
#include "lab/explain/why/folder_owners.h"

namespace brokerlab::lab {
namespace {

using What = claim::FromOutside::What;

constexpr std::chrono::seconds kDownLastsMax{30};

// A follower can fetch only if the controller has told it and its leader of the same leader epoch.
Obstacles obstacles_to_telling(const Evidence& evidence, const ObstacleFinder& then,
                               BrokerId follower, const JournalEntry& proposal, Instant from) {
  EventQuery roles = evidence.about(*proposal.event.partition, kinds_of<event::BecameFollower>());
  roles.subject = follower;
  roles.before = proposal.id;
  const JournalEntry* const role = evidence.events.last(roles);
  const JournalEntry* const leaders_role = evidence.events.find(proposal.event.cause);
  const auto leads =
      leaders_role != nullptr ? leaders_role->event.what.as<event::BecameLeader>() : std::nullopt;
  const JournalEntry* const start = evidence.events.last(
      {.kinds = kinds_of<event::BrokerStarting>(), .subject = follower, .before = proposal.id});
  const bool knew =
      role != nullptr && leads && role->time < from && (start == nullptr || start->id < role->id) &&
      role->event.what.as<event::BecameFollower>()->leader_epoch == leads->leader_epoch;
  const BrokerId controller = evidence.controller_at(proposal.time);
  if (controller == kNoBroker) return {};
  EventQuery changes = evidence.changes_of(*proposal.event.partition);
  changes.before = proposal.id;
  const JournalEntry* const latest = evidence.events.last(changes, [](const JournalEntry& entry) {
    return entry.event.what.shared<event::PartitionChange>().has_value();
  });
  if (latest != nullptr && leads &&
      latest->event.what.shared<event::PartitionChange>()->leader_epoch > leads->leader_epoch) {
    return then.telling(controller, subject_of(proposal)) + then.silencing(subject_of(proposal)) +
           then.outage() + then.telling(controller, follower);
  }
  if (knew) return {};
  return then.telling(controller, follower) + then.silencing(follower) + then.outage();
}

// The leader knows only that a follower is late.
void trace_lateness(const Evidence& evidence, Finding& finding, const JournalEntry& proposal,
                    BrokerId focus) {
  // A follower is dropped up to one and a half lag limits after it was last caught up.
  const Instant from = proposal.time - 3 * evidence.units.lag / 2;
  const ObstacleFinder then(evidence, from, proposal.time);
  const BrokerList late = proposal.event.what.as<event::IsrShrinkProposed>()->late;
  for (const BrokerId follower : contains(late, focus) ? BrokerList{focus} : late) {
    const Obstacles obstacles = then.between(follower, subject_of(proposal)) +
                                obstacles_to_telling(evidence, then, follower, proposal, from);
    if (obstacles.empty()) note_unexplained_silence(evidence, finding, follower, proposal);
    trace(evidence, finding, obstacles);
  }
}

void trace_unreachable(const Evidence& evidence, Finding& finding, const JournalEntry& report) {
  const ObstacleFinder then(evidence, report.time - evidence.units.session, report.time);
  const BrokerList unreachable = report.event.what.as<event::ReachabilityReported>()->unreachable;
  for (const BrokerId silent : unreachable)
    trace(evidence, finding, then.between(subject_of(report), silent));
}

// The broker is down both because of what stopped it, and because of what keeps it from starting.
void trace_failed_start(const Evidence& evidence, Finding& finding, const JournalEntry& refusal) {
  const JournalEntry* const start = evidence.events.find(refusal.event.cause);
  const ObstacleFinder then(evidence, start != nullptr ? start->time : refusal.time, refusal.time);
  trace(evidence, finding, then.silencing(subject_of(refusal)) + then.outage());
  if (evidence.cluster.is_kraft()) trace(evidence, finding, then.against_quorum());
}

// The controller records only the last thing that it noticed. If several brokers died together, or
// it has only just been elected, that is not why this broker is gone. Returns true if the recorded
// cause is about another broker.
bool trace_absence(const Evidence& evidence, Finding& finding, const JournalEntry& change,
                   BrokerId focus) {
  const EventDetails& what = change.event.what;
  BrokerId absent = kNoBroker;
  if (what.is<event::ReplicaOffline, event::PartitionOffline>()) absent = subject_of(change);
  if (const auto election = what.as<event::LeaderElected>()) {
    absent = focus != kNoBroker ? focus : election->change.previous_leader;
    if (election->strategy != event::ElectionStrategy::kNew &&
        election->change.previous_leader == kNoBroker) {
      EventQuery earlier = evidence.changes_of(*change.event.partition);
      earlier.before = change.id;
      const JournalEntry* const loss_of_leader =
          evidence.events.last(earlier, [](const JournalEntry& entry) {
            const auto changed = entry.event.what.shared<event::PartitionChange>();
            return changed && changed->previous_leader != kNoBroker;
          });
      trace(evidence, finding, loss_of_leader);
      if (loss_of_leader != nullptr && election->strategy == event::ElectionStrategy::kLastKnown)
        trace_departures_from_elr(evidence, finding, *loss_of_leader, change.id);
    }
  }
  const JournalEntry* const end =
      absent != kNoBroker ? end_of_registration(evidence, absent, change.id) : nullptr;
  if (end == nullptr) return false;
  trace(evidence, finding, end);
  const JournalEntry* const noticed = evidence.events.find(change.event.cause);
  return noticed != nullptr && noticed->event.what.is<event::BrokerLeft>() &&
         subject_of(*noticed) != absent;
}

Obstacles obstacles_to_session(const Evidence& evidence, const JournalEntry& expiry) {
  const BrokerId broker = subject_of(expiry);
  const Duration session = evidence.units.session;
  if (!evidence.cluster.is_kraft())
    return ObstacleFinder(evidence, expiry.time - session, expiry.time).silencing(broker);
  // The broker may have been late in finding a new active controller, because it asked another.
  const ObstacleFinder then(evidence, expiry.time - 2 * session, expiry.time);
  for (const Obstacles& found :
       {then.silencing(broker), then.telling(kNoBroker, broker),
        then.cut_from(broker, evidence.cluster.voters()) + then.against_voters()}) {
    if (!found.empty()) return found;
  }
  return {};
}

// The event has no recorded cause. Most such events need none, such as an action of the lab or a
// timer's work.
void note_origin(const Evidence& evidence, Finding& finding, const JournalEntry& first) {
  const EventDetails& what = first.event.what;
  const BrokerId broker = subject_of(first);
  if (what.is<event::ShutdownRequested, event::BrokerStopped>()) {
    // `down` signals all brokers at once, tells none of them the cause, and is recorded when they
    // have stopped.
    const JournalEntry* const down = evidence.events.first(
        {.kinds =
             kinds_of<event::LabDown, event::Start, event::BrokerLeft, event::ControllerElected>(),
         .after = first.id});
    if (what.is<event::BrokerStopped>() && down != nullptr &&
        down->event.what.is<event::LabDown>() && down->time - first.time < kDownLastsMax)
      return trace(evidence, finding, down);
    note_missing_cause(evidence, finding, claim::FromOutside{broker, What::kTerminated},
                       first.time);
  } else if (what.is<event::BrokerHalted>()) {
    finding.origins.emplace_back(claim::FromOutside{broker, What::kDiskFailed});
  } else if (what.is<event::SessionExpired>()) {
    const Obstacles obstacles = obstacles_to_session(evidence, first);
    if (obstacles.empty()) note_unexplained_silence(evidence, finding, broker, first);
    trace(evidence, finding, obstacles);
  }
}

}  // namespace

void note_missing_cause(const Evidence& evidence, Finding& finding, const Claim& otherwise,
                        Instant needed_from) {
  const auto since = evidence.events.complete_since();
  finding.origins.push_back(since && *since > needed_from ? Claim(claim::JournalsEnd{*since})
                                                          : otherwise);
}

void note_unexplained_silence(const Evidence& evidence, Finding& finding, BrokerId broker,
                              const JournalEntry& effect) {
  const Instant began = effect.time - 2 * std::max(evidence.units.session, evidence.units.lag);
  const JournalEntry* const restart = evidence.events.first(
      {.kinds = kinds_of<event::BrokerStarting>(), .subject = broker, .after = effect.id});
  if (restart == nullptr) {
    const Obstacles halts = ObstacleFinder(evidence).halting(broker);
    if (!halts.empty() && halts[0].cause == EventId::kNone) return trace(evidence, finding, halts);
  } else if (ObstacleFinder(evidence, effect.time, restart->time).halting(broker).empty() &&
             lab_down_since_start(evidence, broker, restart->id) == nullptr) {
    return note_missing_cause(evidence, finding, claim::FromOutside{broker, What::kKilled}, began);
  }
  note_missing_cause(evidence, finding, claim::CauseUnknown{broker, effect.time}, began);
}

const JournalEntry* end_of_registration(const Evidence& evidence, BrokerId broker,
                                        std::optional<EventId> before) {
  if (evidence.cluster.is_kraft()) return end_of_service(evidence, broker, before);
  using namespace event;
  const JournalEntry* const registration = evidence.events.last(
      {.kinds = kinds_of<BrokerRegistered>(), .subject = broker, .before = before});
  return evidence.events.first(
      {.kinds = kinds_of<SessionExpired, BrokerStopped, ZnodeChanged>(),
       .subject = broker,
       .after = registration != nullptr ? registration->id : EventId::kNone,
       .before = before},
      [](const JournalEntry& entry) {
        const auto change = entry.event.what.as<ZnodeChanged>();
        return !change || change->action == "delete";
      });
}

void trace(const Evidence& evidence, Finding& finding, const JournalEntry* effect, BrokerId focus) {
  for (; effect != nullptr; effect = evidence.events.find(effect->event.cause)) {
    if (!finding.chain.emplace(effect->id, effect).second) return;
    const EventDetails& what = effect->event.what;
    if (what.is<event::IsrShrinkProposed>())
      return trace_lateness(evidence, finding, *effect, focus);
    if (what.is<event::ReachabilityReported>())
      return trace_unreachable(evidence, finding, *effect);
    if (what.is<event::StartRefused>()) trace_failed_start(evidence, finding, *effect);
    if (evidence.cluster.is_kraft()) trace_kraft_causes(evidence, finding, *effect);
    if (trace_absence(evidence, finding, *effect, focus)) return;
    if (effect->event.cause == EventId::kNone) return note_origin(evidence, finding, *effect);
  }
  note_missing_cause(evidence, finding);
}

void trace(const Evidence& evidence, Finding& finding, const Obstacles& obstacles) {
  for (const auto& [obstacle, cause] : obstacles) {
    if (cause != EventId::kNone) {
      trace(evidence, finding, evidence.events.find(cause));
    } else if (const auto* paused = std::get_if<claim::Paused>(&obstacle)) {
      note_missing_cause(evidence, finding, claim::FromOutside{paused->broker, What::kPaused});
    } else if (const auto* down = std::get_if<claim::Down>(&obstacle)) {
      // A replica list may name a broker that this lab has never had.
      if (evidence.cluster.find(down->broker) != nullptr)
        note_missing_cause(evidence, finding, claim::FromOutside{down->broker, What::kKilled});
    }
  }
}

void blame_swap(const Evidence& evidence, Finding& finding, BrokerId broker) {
  const auto owner = FolderOwners(evidence).foreign_owner(broker);
  if (!owner) return;
  trace(evidence, finding,
        evidence.events.last({.kinds = kinds_of<event::Swap>(), .subject = broker}));
  finding.reasons.emplace_back(claim::FolderSwapped{broker, *owner});
}

void blame(const Evidence& evidence, Finding& finding, const Obstacles& obstacles) {
  trace(evidence, finding, obstacles);
  for (const Obstacle& obstacle : obstacles) {
    finding.reasons.push_back(obstacle.claim);
    if (const auto* down = std::get_if<claim::Down>(&obstacle.claim))
      blame_swap(evidence, finding, down->broker);
  }
}

}  // namespace brokerlab::lab
