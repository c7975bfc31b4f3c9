#include "lab/explain/replay/replayed_quorum.h"

#include "brokerd/events/controller.h"
#include "brokerd/events/quorum.h"

namespace brokerlab::lab {
namespace {

void replay_role(BrokerStatus& node, const EventDetails& what) {
  if (!node.view) return;
  const auto enter = [&](QuorumRole role, ControllerEpoch epoch, BrokerId leader) -> QuorumView& {
    std::optional<QuorumView>& view = node.view->quorum;
    if (!view || view->epoch != epoch)
      view = QuorumView{.epoch = epoch, .high_watermark = kNoOffset, .log_end = kNoOffset};
    view->role = role;
    view->leader = leader;
    return *view;
  };
  if (const auto asking = what.as<event::PreVoteStarted>()) {
    enter(QuorumRole::kProspective, asking->controller_epoch, kNoBroker);
  } else if (const auto candidacy = what.as<event::CandidacyStarted>()) {
    enter(QuorumRole::kCandidate, candidacy->controller_epoch, kNoBroker).voted_for = node.id;
  } else if (const auto vote = what.as<event::VoteGranted>()) {
    enter(QuorumRole::kUnattached, vote->controller_epoch, kNoBroker).voted_for = vote->candidate;
  } else if (const auto found = what.as<event::ControllerFound>()) {
    enter(QuorumRole::kFollower, found->controller_epoch, found->controller);
  } else if (const auto election = what.as<event::ControllerElected>()) {
    enter(QuorumRole::kLeader, election->controller_epoch, node.id);
  } else if (const auto resignation = what.as<event::ControllerResigned>()) {
    enter(QuorumRole::kResigned, resignation->controller_epoch, kNoBroker);
  }
}

}  // namespace

void replay_quorum(Snapshot& cluster, const JournalEntry& entry, BrokerStatus& subject,
                   BrokerStatus& actor, Duration session) {
  const EventDetails& what = entry.event.what;
  const shm::SessionStatus whole_session{.timeout = session, .left = session};
  replay_role(actor, what);
  if (what.is<event::BrokerJoined, event::BrokerUnfenced>() && subject.view)
    subject.view->state = BrokerState::kRunning;
  // A broker that sends its registration a second time stays unfenced.
  if (what.is<event::BrokerJoined>() && subject.registered) return;
  if (what.is<event::BrokerJoined, event::BrokerFenced, event::BrokerUnfenced,
              event::BrokerLeft>()) {
    subject.registered = what.is<event::BrokerUnfenced>();
    subject.fenced = what.is<event::BrokerJoined, event::BrokerFenced>();
    subject.session = subject.registered ? std::optional(whole_session) : std::nullopt;
  }
  if (!what.is<event::ControllerElected>()) return;
  for (BrokerStatus& broker : cluster.brokers) {
    if (broker.registered) broker.session = whole_session;
  }
}

void depose_absent_controller(Snapshot& cluster) {
  const BrokerStatus* const active = cluster.find(cluster.controller);
  if (active != nullptr && active->view && active->view->is_controller) return;
  cluster.controller = kNoBroker;
  for (BrokerStatus& broker : cluster.brokers) broker.session.reset();
}

}  // namespace brokerlab::lab
