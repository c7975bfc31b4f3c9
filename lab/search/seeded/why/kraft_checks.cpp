#include "lab/search/seeded/why/kraft_checks.h"

#include <algorithm>
#include <deque>

#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/quorum.h"
#include "brokerd/server/node.h"
#include "lab/cluster/event_query.h"

namespace brokerlab::sim {
namespace {

namespace claim = lab::claim;

class KraftChecks {
 public:
  explicit KraftChecks(const Truth& truth) : truth_(truth), cluster_(truth.simulation.cluster) {}

  bool operator()(const claim::CutFromControllers& that) const {
    return std::ranges::none_of(that.controllers, [&](BrokerId controller) {
      return !contains(cluster_.voters(), controller) || truth_.reaches(that.node, controller);
    });
  }
  bool operator()(const claim::ControllersOutOfReach& /*that*/) const {
    return truth_.faults.outage;
  }

  bool operator()(const claim::NoActiveController& /*that*/) const {
    return truth_.image.controller == kNoBroker;
  }
  bool operator()(const claim::CannotCommit& that) const {
    return truth_.image.controller == that.controller && !truth_.can_commit();
  }
  bool operator()(const claim::VotersRunning& that) const {
    return running_voters() == that.running && std::ssize(cluster_.voters()) == that.voters &&
           2 * that.running <= that.voters;
  }
  bool operator()(const claim::CanElect& /*that*/) const { return has_connected_majority(); }
  bool operator()(const claim::NoMajorityConnected& /*that*/) const {
    return 2 * running_voters() > std::ssize(cluster_.voters()) && !has_connected_majority();
  }
  bool operator()(const claim::DeafVoter& that) const {
    const BrokerId deaf = that.controller;
    return truth_.has_majority(deaf, [&](BrokerId other) { return truth_.reaches(deaf, other); }) &&
           !truth_.has_majority(deaf, [&](BrokerId other) { return truth_.reaches(other, deaf); });
  }
  bool operator()(const claim::ActiveController& that) const {
    return truth_.image.controller == that.controller &&
           raft_of(that.controller).epoch() == that.epoch;
  }
  bool operator()(const claim::Standby& that) const {
    const raft::RaftClient& raft = raft_of(that.controller);
    QuorumView view;
    raft.fill_view(view);
    return truth_.image.controller != that.controller && raft.epoch() == that.epoch &&
           that.leader == (view.role == QuorumRole::kFollower ? view.leader : kNoBroker);
  }
  bool operator()(const claim::Uncommitted& that) const {
    const auto knows_commit = [&](BrokerId id) {
      const Node* const node = cluster_.node(id);
      return node != nullptr && node->loader() != nullptr && node->loader()->end() >= that.to;
    };
    return raft_of(that.controller).end() >= that.to &&
           std::ranges::none_of(cluster_.ids(), knows_commit);
  }
  bool operator()(const claim::MetadataLost& /*that*/) const {
    return truth_.simulation.checker.has_lost_metadata();
  }
  bool operator()(const claim::TopicForgotten& that) const {
    return truth_.image.topics.contains(that.topic);  // That image is from before the loss.
  }
  bool operator()(const claim::VotedAfterErasure& that) const {
    bool is_erased = false;
    return std::ranges::any_of(entries(), [&](const JournalEntry& entry) {
      if (lab::subject_of(entry) != that.controller) return false;
      is_erased = is_erased || entry.event.what.is<event::Wipe, event::Swap>();
      const auto vote = entry.event.what.as<event::VoteGranted>();
      const auto own = entry.event.what.as<event::CandidacyStarted>();
      return is_erased && ((vote && vote->controller_epoch == that.epoch) ||
                           (own && own->controller_epoch == that.epoch));
    });
  }

  bool operator()(const claim::WaitsToRegister& that) const {
    return truth_.waits_to_register(that.broker);
  }
  bool operator()(const claim::RefusedRegistration& that) const {
    bool is_refused = false;
    for (const JournalEntry& entry : entries()) {
      if (lab::subject_of(entry) != that.broker) continue;
      if (entry.event.what.is<event::BrokerStarting>()) is_refused = false;
      if (const auto refusal = entry.event.what.as<event::RegistrationRefused>())
        is_refused = refusal->error == that.error;
    }
    return is_refused && truth_.waits_to_register(that.broker);
  }
  bool operator()(const claim::OldSessionEnds& that) const {
    return truth_.waits_to_register(that.broker) && truth_.session_left(that.broker) == that.left;
  }
  bool operator()(const claim::Fenced& that) const { return truth_.is_fenced(that.broker); }
  bool operator()(const claim::NotYetFenced& that) const {
    return truth_.image.brokers.contains(that.broker) && !truth_.can_commit();
  }
  bool operator()(const claim::Stopping& that) const {
    const auto view = cluster_.view(that.broker);
    return view && view->state == BrokerState::kPendingControlledShutdown;
  }
  bool operator()(const claim::BehindOnMetadata& that) const {
    const kraft::MetadataLoader* const loader = cluster_.node(that.broker)->loader();
    return std::ranges::any_of(truth_.image.partitions(), [&](const PartitionImage* recorded) {
      const PartitionImage* const own = loader->image().metadata().find(recorded->id);
      return own == nullptr || own->state->partition_epoch != recorded->state->partition_epoch;
    });
  }

  bool operator()(const claim::EligibleAre& that) const {
    const LeaderAndIsr& state = *truth_.image.find(that.partition)->state;
    return state.leader == kNoBroker && state.isr.empty() && state.elr == that.elr;
  }
  bool operator()(const claim::LastLeaderIs& that) const {
    return truth_.image.find(that.partition)->state->last_known_elr == BrokerList{that.broker};
  }
  bool operator()(const claim::ErasedSinceItLed& that) const {
    return std::ranges::any_of(entries(), [&](const JournalEntry& entry) {
      const EventDetails& what = entry.event.what;
      return lab::subject_of(entry) == that.broker && entry.time >= that.after &&
             (that.by_power_cut ? what.is<event::Powercut>() : what.is<event::Wipe>());
    });
  }
  bool operator()(const claim::ElectedAsLastLeader& that) const {
    return std::ranges::any_of(entries(), [&](const JournalEntry& entry) {
      const auto election = entry.event.what.as<event::LeaderElected>();
      return election && entry.event.partition == that.partition &&
             election->change.leader == that.broker &&
             election->change.leader_epoch == that.epoch &&
             election->strategy == event::ElectionStrategy::kLastKnown;
    });
  }

 private:
  [[nodiscard]] const std::deque<JournalEntry>& entries() const {
    return cluster_.world().journal.entries();
  }
  [[nodiscard]] const raft::RaftClient& raft_of(BrokerId node) const {
    return *cluster_.node(node)->raft();
  }
  [[nodiscard]] std::int64_t running_voters() const {
    return std::ranges::count_if(cluster_.voters(), [&](BrokerId id) { return truth_.runs(id); });
  }
  [[nodiscard]] bool has_connected_majority() const {
    return std::ranges::any_of(cluster_.voters(), [&](BrokerId one) {
      return truth_.has_majority(one, [&](BrokerId other) {
        return truth_.reaches(one, other) && truth_.reaches(other, one);
      });
    });
  }

  const Truth& truth_;
  Cluster& cluster_;
};

}  // namespace

bool holds_of_kraft(const Truth& truth, const lab::claim::OfKraft& that) {
  return truth.is_kraft() && std::visit(KraftChecks(truth), that);
}

std::optional<Trouble> kraft_trouble_in(const lab::claim::OfKraft& that) {
  using enum Trouble::Kind;
  if (const auto* cut = std::get_if<claim::CutFromControllers>(&that))
    return Trouble{.kind = kSilent, .broker = cut->node};
  if (const auto* wait = std::get_if<claim::WaitsToRegister>(&that))
    return Trouble{.kind = kSilent, .broker = wait->broker};
  if (const auto* fenced = std::get_if<claim::Fenced>(&that))
    return Trouble{.kind = kFenced, .broker = fenced->broker};
  if (std::holds_alternative<claim::NoActiveController>(that) ||
      std::holds_alternative<claim::CannotCommit>(that))
    return Trouble{kNoController};
  return std::nullopt;
}

}  // namespace brokerlab::sim
