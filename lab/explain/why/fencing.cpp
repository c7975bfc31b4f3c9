// The answer for a node in KRaft mode: its registration, its session and its fencing.
#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/quorum.h"
#include "lab/cluster/quorum.h"
#include "lab/explain/why/findings.h"

namespace brokerlab::lab {
namespace {

void explain_wait_to_register(const Evidence& evidence, const BrokerStatus& broker,
                              Finding& finding) {
  using namespace event;
  const JournalEntry* const latest = evidence.events.last(
      {.kinds = kinds_of<BrokerStarting, RegistrationRefused>(), .subject = broker.id});
  if (const auto refusal =
          latest != nullptr ? latest->event.what.as<RegistrationRefused>() : std::nullopt) {
    trace(evidence, finding, latest);
    finding.headline.emplace_back(claim::RefusedRegistration{broker.id, refusal->error});
  }
  if (!has_working_controller(evidence.cluster)) {
    blame(evidence, finding, ObstacleFinder(evidence).against_quorum());
  } else if (broker.session) {
    finding.headline.emplace_back(claim::OldSessionEnds{broker.id, broker.session->left});
    finding.reasons.emplace_back(
        claim::Rule{"The controller cannot tell a restart from a second process with the same id, "
                    "so it waits for the old session to end (broker.session.timeout.ms)."});
  }
  finding.reasons.emplace_back(
      claim::Rule{"A broker tries to register until initial.broker.registration.timeout.ms has "
                  "passed, and then exits."});
}

void explain_missing_heartbeats(const Evidence& evidence, const BrokerStatus& broker,
                                Finding& finding) {
  if (!has_working_controller(evidence.cluster)) {
    finding.reasons.emplace_back(claim::NotYetFenced{broker.id});
    blame(evidence, finding, ObstacleFinder(evidence).against_quorum());
    finding.reasons.emplace_back(claim::Rule{
        "A new active controller first gives it a whole session (broker.session.timeout.ms)."});
    return;
  }
  if (broker.session)
    finding.headline.emplace_back(claim::SessionEnds{broker.id, broker.session->left});
  finding.reasons.emplace_back(claim::Rule{
      "The controller fences it only when its session has ended (broker.session.timeout.ms)."});
}

void explain_stopping(const Evidence& evidence, const BrokerStatus& broker, Explanation& out) {
  if (broker.state != ProcessState::kRunning || !broker.view ||
      broker.view->state != BrokerState::kPendingControlledShutdown)
    return;
  Finding& finding = out.emplace_back(Finding{"stopping", {claim::Stopping{broker.id}}});
  trace(
      evidence, finding,
      evidence.events.last({.kinds = kinds_of<event::ShutdownRequested>(), .subject = broker.id}));
  const Obstacles obstacles = worst_of(obstacles_to_orders(evidence, broker.id));
  blame(evidence, finding, obstacles);
  finding.reasons.emplace_back(
      claim::Rule{"The controller lets it exit when it leads nothing, and the other brokers have "
                  "replayed that. The broker waits for up to 5 minutes."});
  finding.remedy = Repair(evidence).has_controller().lifts(obstacles).remedy(
      "Or end it at once: ctl kill " + std::to_string(raw(broker.id)));
}

void explain_fenced(const Evidence& evidence, const BrokerStatus& broker, Explanation& out) {
  const bool is_explained = is_silent(evidence, broker.id);
  if (broker.registered || (!broker.fenced && is_explained)) return;
  Finding& finding = out.emplace_back(Finding{"fenced", {why_not_live(evidence, broker.id)}});
  if (!broker.fenced) finding.about = "no-session";
  if (const JournalEntry* end = end_of_registration(evidence, broker.id))
    trace(evidence, finding, end);
  if (!is_explained) blame(evidence, finding, worst_of(obstacles_to_orders(evidence, broker.id)));
  if (broker.fenced && broker.process) {
    finding.reasons.emplace_back(
        claim::Rule{"The controller unfences it at its next heartbeat, if it has replayed the "
                    "metadata log up to its own registration."});
  }
  finding.remedy = Repair(evidence).registers(broker.id).remedy();
}

}  // namespace

Claim why_not_live(const Evidence& evidence, BrokerId broker) {
  const BrokerStatus* const status = evidence.cluster.find(broker);
  if (status != nullptr && status->fenced) return claim::Fenced{broker};
  return claim::NotRegistered{broker};
}

bool could_serve_term(const Evidence& evidence, const JournalEntry& role) {
  using namespace event;
  if (!evidence.cluster.is_kraft()) return true;
  const JournalEntry* const latest =
      evidence.events.last({.kinds = kinds_of<BrokerStarting, BrokerJoined>(),
                            .subject = subject_of(role),
                            .before = role.id});
  return latest == nullptr ||
         (latest->event.what.is<BrokerJoined>() &&
          (role.event.cause == EventId::kNone || role.event.cause > latest->id));
}

void explain_kraft_session(const Evidence& evidence, const BrokerStatus& broker, Finding& finding) {
  if (!broker.is_broker) return;
  const Obstacles wait = ObstacleFinder(evidence).waiting_to_register(broker.id);
  if (!wait.empty()) return explain_wait_to_register(evidence, broker, finding);
  if (broker.registered) explain_missing_heartbeats(evidence, broker, finding);
}

void explain_kraft_membership(const Evidence& evidence, const BrokerStatus& node,
                              Explanation& out) {
  if (!node.is_broker) return;
  explain_fenced(evidence, node, out);
  explain_stopping(evidence, node, out);
}

}  // namespace brokerlab::lab
