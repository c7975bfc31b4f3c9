#include "brokerd/kraft/controller/decision_events.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/controller/decision.h"
#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/quorum.h"

namespace brokerlab::kraft {
namespace {

using event::ElectionStrategy;

std::pair<ElectionStrategy, std::string_view> rule_of_election(const PartitionImage& partition,
                                                               const LeaderAndIsr& before,
                                                               const Origin& origin) {
  const BrokerId winner = partition.leader();
  if (contains(before.elr, winner))
    return {ElectionStrategy::kEligible,
            "the ISR is empty, and it is the first usable eligible leader replica"};
  if (!contains(before.isr, winner)) {
    const bool nobody_is_complete =
        before.isr.empty() &&
        without(before.elr,
                origin.occasion == Occasion::kUncleanRegistration ? origin.broker : kNoBroker)
            .empty();
    if (nobody_is_complete && contains(before.last_known_elr, winner)) {
      return {ElectionStrategy::kLastKnown,
              "it was the last leader. No replica is in the ISR or eligible, so this election is "
              "unclean"};
    }
    return {ElectionStrategy::kUnclean,
            "the first usable replica. It was neither in the ISR nor eligible, so this election is "
            "unclean"};
  }
  constexpr std::string_view kFirstInIsr = "the first usable replica that is in the ISR";
  if (origin.occasion == Occasion::kControlledShutdown)
    return {ElectionStrategy::kControlledShutdown, kFirstInIsr};
  if (origin.occasion == Occasion::kElection && winner == partition.replicas().front())
    return {ElectionStrategy::kPreferred, "it is the preferred leader, and is in the ISR"};
  const bool was_removed =
      before.leader != kNoBroker && !contains(partition.replicas(), before.leader);
  return {was_removed ? ElectionStrategy::kReassignment : ElectionStrategy::kOffline, kFirstInIsr};
}

// It completes the sentence "Broker 2 ...".
std::string_view fate_of_broker(Occasion occasion) {
  switch (occasion) {
    case Occasion::kControlledShutdown:
      return "is shutting down";
    case Occasion::kRegistration:
    case Occasion::kUncleanRegistration:
      return "has registered again";
    case Occasion::kUnregistration:
      return "is no longer registered";
    default:
      return "is fenced";
  }
}

event::PartitionChange change_between(const PartitionImage& before, const PartitionImage& after) {
  event::PartitionChange change = change_to(after, *after.state);
  change.previous_leader = before.leader();
  return change;
}

class DecisionReport {
 public:
  DecisionReport(const ControllerContext& controller, const Origin& origin)
      : controller_(controller), origin_(origin) {}

  void add_broker_events(const AppliedRecord& applied);
  void add_topic_events(const AppliedRecord& applied);
  std::int64_t unclean_elections = 0;

 private:
  void add_fencing(const record::BrokerRegistrationChange& change, bool was_fenced);
  void add_partition_events(const PartitionDelta& delta, const Origin& origin);
  void add_election(const PartitionImage& before, const PartitionImage& after,
                    const Origin& origin);
  void add_isr_change(const PartitionImage& before, const PartitionImage& after,
                      const Origin& origin);
  // Each event about the broker is the cause of the next, and the last is that of the partitions'.
  void note_of_broker(EventDetails what, std::string text) {
    broker_event_ =
        controller_.platform.journal.record({std::move(what), broker_event_.value_or(origin_.cause),
                                             std::nullopt, origin_.broker, std::move(text)});
  }
  EventId note(const PartitionImage& partition, const Origin& origin, EventDetails what,
               std::optional<BrokerId> broker, std::string text) const {
    return controller_.platform.journal.record({std::move(what),
                                                broker_event_.value_or(origin.cause), partition.id,
                                                broker, std::move(text)});
  }

  const ControllerContext& controller_;
  const Origin& origin_;  // That of the first record.
  std::optional<EventId> broker_event_;
};

void DecisionReport::add_broker_events(const AppliedRecord& applied) {
  const BrokerId id = origin_.broker;
  if (const auto* broker = std::get_if<record::RegisterBroker>(&applied.record)) {
    note_of_broker(
        event::BrokerJoined{},
        fmt::format("The controller registers broker {}, with broker epoch {}. It is {}.", id,
                    broker->epoch,
                    broker->is_fenced ? "fenced until it has replayed the metadata log"
                                      : "still unfenced"));
    if (origin_.occasion != Occasion::kUncleanRegistration) return;
    note_of_broker(event::UncleanShutdownDetected{},
                   fmt::format("Broker {} cannot show that it stopped cleanly, so it may have lost "
                               "records. It may not stay in any ISR or ELR.",
                               id));
  } else if (std::holds_alternative<record::UnregisterBroker>(applied.record)) {
    note_of_broker(
        event::BrokerLeft{},
        fmt::format("The controller unregisters broker {}, as an operator has asked.", id));
  } else if (const auto* change = std::get_if<record::BrokerRegistrationChange>(&applied.record)) {
    add_fencing(*change, applied.was_fenced);
  }
}

void DecisionReport::add_fencing(const record::BrokerRegistrationChange& change, bool was_fenced) {
  if (change.is_shutting_down) {
    return note_of_broker(event::BrokerShuttingDown{},
                          fmt::format("The controller marks broker {} as shutting down. It may no "
                                      "longer lead, or be in an ISR.",
                                      change.broker));
  }
  if (change.fencing == record::Fencing::kUnfence) {
    return note_of_broker(
        event::BrokerUnfenced{change.epoch},
        fmt::format("The controller unfences broker {}. It may lead and join ISRs.",
                    change.broker));
  }
  if (was_fenced) return;
  const bool has_expired = origin_.occasion == Occasion::kSessionExpiry;
  if (has_expired) {
    const std::int64_t timeout_ms = controller_.settings.number("broker.session.timeout.ms");
    note_of_broker(event::SessionExpired{timeout_ms, origin_.deadline_us},
                   fmt::format("The session of broker {} expires: the controller has had no "
                               "heartbeat from it for {} ms.",
                               change.broker, timeout_ms));
  }
  note_of_broker(
      event::BrokerFenced{change.epoch},
      fmt::format("The controller fences broker {}, {}. It may no longer lead, or be in an ISR.",
                  change.broker, has_expired ? "whose session has expired" : "which is stopping"));
}

void DecisionReport::add_topic_events(const AppliedRecord& applied) {
  const Origin& origin = applied.origin ? *applied.origin : origin_;
  for (const PartitionDelta& delta : applied.partitions) add_partition_events(delta, origin);
  if (!std::holds_alternative<record::RemoveTopic>(applied.record)) return;
  controller_.platform.journal.record(
      {.what = event::TopicDeleted{applied.topic},
       .cause = origin.cause,
       .text = fmt::format("The topic {} is deleted, and its name is free. Each broker deletes its "
                           "replicas when it replays that record.",
                           applied.topic)});
}

void DecisionReport::add_partition_events(const PartitionDelta& delta, const Origin& origin) {
  const PartitionImage& after = delta.after;
  const PartitionImage before = delta.before.value_or(PartitionImage{after.id, after.assignment});
  const std::string name = to_string(after.id);
  const event::PartitionChange change = change_between(before, after);

  const Assignment& replicas = after.assignment;
  const bool is_reassigned = before.replicas() != after.replicas() ||
                             before.assignment.adding != replicas.adding ||
                             before.assignment.removing != replicas.removing;
  if (is_reassigned && replicas.is_moving()) {
    note(after, origin, event::ReassignmentStarted{change}, std::nullopt,
         fmt::format(
             "{} begins to move. Its replicas are {} for now: it gains {}, and will lose {}.", name,
             to_string(replicas.replicas), to_string(replicas.adding),
             to_string(replicas.removing)));
  }
  if (before.leader() != after.leader()) {
    add_election(before, after, origin);
  } else if (before.state && before.state->isr != after.state->isr) {
    add_isr_change(before, after, origin);
  }
  if (is_reassigned && !replicas.is_moving()) {
    note(after, origin, event::ReassignmentFinished{change}, std::nullopt,
         fmt::format("{} has {}: its replicas are {}.", name,
                     origin.occasion == Occasion::kCancellation ? "gone back" : "moved",
                     to_string(replicas.replicas)));
  }
  if (before.state && before.state->elr != after.state->elr) {
    note(after, origin, event::ElrChanged{before.state->elr, after.state->elr}, std::nullopt,
         fmt::format("The eligible leader replicas of {} were {}, and are now {}.", name,
                     to_string(before.state->elr), to_string(after.state->elr)));
  }
}

void DecisionReport::add_election(const PartitionImage& before, const PartitionImage& after,
                                  const Origin& origin) {
  const std::string name = to_string(after.id);
  const LeaderAndIsr& state = *after.state;
  const event::PartitionChange change = change_between(before, after);
  if (state.leader == kNoBroker) {
    const std::string_view fate = contains(after.replicas(), before.leader())
                                      ? fate_of_broker(origin.occasion)
                                      : "is no longer a replica";
    note(
        after, origin, event::PartitionOffline{change}, before.leader(),
        fmt::format(
            "{} is offline: its leader, broker {}, {}, and no other replica can take over. ISR {}.",
            name, before.leader(), fate, to_string(state.isr)));
    return;
  }
  const auto [strategy, rule] =
      before.state
          ? rule_of_election(after, *before.state, origin)
          : std::pair(ElectionStrategy::kNew, std::string_view("the first usable replica"));
  if (event::is_unclean(strategy)) ++unclean_elections;
  note(after, origin, event::LeaderElected{strategy, change}, state.leader,
       fmt::format("The controller elects broker {} to lead {}: {}. Leader epoch {}, ISR {}.",
                   state.leader, name, rule, state.leader_epoch, to_string(state.isr)));
}

void DecisionReport::add_isr_change(const PartitionImage& before, const PartitionImage& after,
                                    const Origin& origin) {
  const BrokerList& old = before.state->isr;
  const BrokerList& isr = after.state->isr;
  const std::string name = to_string(after.id);
  const event::PartitionChange change = change_between(before, after);
  if (origin.occasion == Occasion::kIsrProposal) {
    const bool grows =
        std::ranges::any_of(isr, [&](BrokerId each) { return !contains(old, each); });
    note(after, origin,
         grows ? EventDetails(event::IsrExpanded{old, change})
               : EventDetails(event::IsrShrunk{old, change}),
         std::nullopt,
         fmt::format("The ISR of {} {} from {} to {}.", name, grows ? "grows" : "shrinks",
                     to_string(old), to_string(isr)));
  } else if (origin.broker != kNoBroker) {
    note(after, origin, event::ReplicaOffline{change}, origin.broker,
         fmt::format("Broker {} {}, so it leaves the ISR of {}, which is now {}.", origin.broker,
                     fate_of_broker(origin.occasion), name, to_string(isr)));
  }
}

}  // namespace

std::int64_t report_decision(const ControllerContext& controller,
                             const std::vector<AppliedRecord>& batch) {
  if (batch.empty() || !batch.front().origin) return 0;
  const Origin& origin = *batch.front().origin;
  if (!controller.platform.journal.is_first_to_report(origin.decision)) return 0;
  DecisionReport report(controller, origin);
  // The record about the broker may come last in the batch, but it is the cause of the others.
  for (const AppliedRecord& applied : batch) report.add_broker_events(applied);
  for (const AppliedRecord& applied : batch) report.add_topic_events(applied);
  return report.unclean_elections;
}

}  // namespace brokerlab::kraft
