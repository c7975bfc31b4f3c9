// The causes of KRaft mode's events, where an event's own recorded cause does not tell enough.
#include <algorithm>

#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/quorum.h"
#include "lab/explain/why/causes.h"

namespace brokerlab::lab {
namespace {

const JournalEntry* last_start_before(const Evidence& evidence, const JournalEntry& entry) {
  return evidence.events.last({.kinds = kinds_of<event::BrokerStarting>(),
                               .subject = subject_of(entry),
                               .before = entry.id});
}

// The controller sees only that the proof of a clean stop is missing, and not why.
void trace_unclean_stop(const Evidence& evidence, Finding& finding, const JournalEntry& detection) {
  using namespace event;
  const BrokerId broker = subject_of(detection);
  const JournalEntry* const start = last_start_before(evidence, detection);
  if (start == nullptr) return trace(evidence, finding, nullptr);
  trace(evidence, finding, start);
  const JournalEntry* const joined = evidence.events.last(
      {.kinds = kinds_of<BrokerJoined>(), .subject = broker, .before = start->id});
  const EventId since = joined != nullptr ? joined->id : EventId::kNone;
  const auto erasures = evidence.events.all(
      {.kinds = kinds_of<Wipe, Swap>(), .subject = broker, .after = since, .before = start->id});
  for (const JournalEntry* const erasure : erasures) trace(evidence, finding, erasure);
  bool is_explained = !erasures.empty();
  for (const JournalEntry* const each : evidence.events.all({.kinds = kinds_of<BrokerStarting>(),
                                        .subject = broker,
                                        .after = since,
                                        .before = detection.id})) {
    const JournalEntry* const end = end_of_process_before(evidence, *each);
    if (end == nullptr || (is_explained && end->event.what.is<BrokerStopped, StartRefused>()))
      continue;
    trace(evidence, finding, each);
    trace(evidence, finding, end);
    is_explained = true;
  }
  if (!is_explained)
    note_missing_cause(evidence, finding,
                       claim::FromOutside{broker, claim::FromOutside::What::kKilled});
}

// A new active controller gives each broker a fresh session, so the fencing has come later.
void trace_fresh_session(const Evidence& evidence, Finding& finding, const JournalEntry& expiry) {
  if (expiry.event.cause == EventId::kNone) return;
  if (const JournalEntry* election =
          evidence.events.last({.kinds = kinds_of<event::ControllerElected>(),
                                .after = expiry.event.cause,
                                .before = expiry.id}))
    trace(evidence, finding, election);
}

// The obstacle may have been lifted just before the timer ran out.
void trace_quorum_timeout(const Evidence& evidence, Finding& finding, const JournalEntry& timeout) {
  const JournalEntry* const election =
      evidence.events.last({.kinds = kinds_of<event::ControllerElected>(), .before = timeout.id});
  if (election == nullptr && !evidence.events.complete_since()) return;  // A new cluster.
  const ObstacleFinder then(evidence, timeout.time - 2 * evidence.units.session, timeout.time);
  const BrokerId voter = subject_of(timeout);
  Obstacles obstacles;
  if (election != nullptr) obstacles = then.to_controller(voter, subject_of(*election));
  if (obstacles.empty() || timeout.event.what.is<event::ControllerResigned>())
    obstacles = obstacles + then.against_voters();
  if (obstacles.empty()) {
    note_unexplained_silence(evidence, finding, election != nullptr ? subject_of(*election) : voter,
                             timeout);
  }
  trace(evidence, finding, obstacles);
}

}  // namespace

const JournalEntry* end_of_service(const Evidence& evidence, BrokerId broker,
                                   std::optional<EventId> before) {
  using namespace event;
  const JournalEntry* const unfencing = evidence.events.last(
      {.kinds = kinds_of<BrokerUnfenced>(), .subject = broker, .before = before});
  return evidence.events.first(
      {.kinds = kinds_of<BrokerFenced, BrokerShuttingDown, BrokerJoined, BrokerLeft>(),
       .subject = broker,
       .after = unfencing != nullptr ? unfencing->id : EventId::kNone,
       .before = before});
}

std::vector<const JournalEntry*> votes_of(const Evidence& evidence, const JournalEntry& election) {
  using namespace event;
  const ControllerEpoch epoch = election.event.what.as<ControllerElected>()->controller_epoch;
  auto votes = evidence.events.all({.kinds = kinds_of<VoteGranted, VoteRefused>(),
                                    .after = election.event.cause,
                                    .before = election.id});
  std::erase_if(votes, [&](const JournalEntry* each) {
    const auto is_other = [&](const auto& vote) {
      return vote.controller_epoch != epoch || vote.candidate != subject_of(election);
    };
    const auto granted = each->event.what.as<VoteGranted>();
    return granted ? is_other(*granted) : is_other(*each->event.what.as<VoteRefused>());
  });
  return votes;
}

void trace_departures_from_elr(const Evidence& evidence, Finding& finding,
                               const JournalEntry& loss_of_leader, std::optional<EventId> before) {
  EventQuery query = evidence.about(*loss_of_leader.event.partition, kinds_of<event::ElrChanged>());
  query.after = loss_of_leader.id;
  query.before = before;
  for (const JournalEntry* const change : evidence.events.all(query))
    trace(evidence, finding, change);
}

void trace_kraft_causes(const Evidence& evidence, Finding& finding, const JournalEntry& effect) {
  using namespace event;
  const EventDetails& what = effect.event.what;
  if (what.is<UncleanShutdownDetected>()) trace_unclean_stop(evidence, finding, effect);
  if (what.is<SessionExpired>()) trace_fresh_session(evidence, finding, effect);
  if (effect.event.cause != EventId::kNone) return;
  if (what.is<PreVoteStarted, ControllerResigned>()) {
    trace_quorum_timeout(evidence, finding, effect);
  } else if (what.is<BrokerJoined, RegistrationRefused>()) {
    trace(evidence, finding, last_start_before(evidence, effect));
  } else if (what.is<BrokerShuttingDown, BrokerFenced>()) {
    trace(evidence, finding,
          evidence.events.last({.kinds = kinds_of<ShutdownRequested>(),
                                .subject = subject_of(effect),
                                .before = effect.id}));
  }
}

}  // namespace brokerlab::lab
