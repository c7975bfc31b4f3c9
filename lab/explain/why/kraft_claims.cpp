#include "lab/explain/why/kraft_claims.h"

#include <fmt/core.h>

#include "lab/cluster/snapshot.h"
#include "lab/command/table.h"
#include "lab/command/types.h"

namespace brokerlab::lab::claim {
namespace {

struct KraftSentences {
  std::string operator()(const CutFromControllers& that) const {
    return fmt::format("{} cannot connect to {}.", capitalized(cluster.name(that.node)),
                       name_nodes({}, that.controllers));
  }
  std::string operator()(const ControllersOutOfReach& /*that*/) const {
    return "There is an outage, so no broker can reach a controller.";
  }

  std::string operator()(const NoActiveController& /*that*/) const {
    return "No controller is active.";
  }
  std::string operator()(const CannotCommit& that) const {
    return fmt::format("Controller {} still leads the quorum, but it cannot commit anything.",
                       that.controller);
  }
  std::string operator()(const VotersRunning& that) const {
    if (that.running == 0) return "No controller runs.";
    return fmt::format("Only {} of the {} controllers {}, and a majority is {}.", that.running,
                       that.voters, that.running == 1 ? "runs" : "run", that.voters / 2 + 1);
  }
  std::string operator()(const CanElect& /*that*/) const {
    return "A majority of the controllers run and can reach each other, so they can elect one.";
  }
  std::string operator()(const NoMajorityConnected& /*that*/) const {
    return "Enough controllers run, but no majority of them can reach each other in both "
           "directions, and in time.";
  }
  std::string operator()(const DeafVoter& that) const {
    return fmt::format(
        "Controller {} can ask a majority for votes, but no majority can fetch from "
        "it. If it wins, it commits nothing, and soon resigns.",
        that.controller);
  }
  std::string operator()(const ActiveController& that) const {
    return fmt::format("Controller {} is the active controller, in epoch {}.", that.controller,
                       that.epoch);
  }
  std::string operator()(const Standby& that) const {
    if (that.leader == kNoBroker) {
      return fmt::format("Controller {} is not active, and follows nobody. It is in epoch {}.",
                         that.controller, that.epoch);
    }
    return fmt::format(
        "Controller {} is a standby. It takes controller {} to be the leader of "
        "epoch {}.",
        that.controller, that.leader, that.epoch);
  }
  std::string operator()(const Uncommitted& that) const {
    return fmt::format(
        "Controller {} has a decision at offset {} of its metadata log that is not "
        "known to be committed.",
        that.controller, that.from);
  }
  std::string operator()(const MetadataLost& /*that*/) const {
    return "The controllers have lost committed metadata.";
  }
  std::string operator()(const TopicForgotten& that) const {
    return fmt::format("Topic {} was created and never deleted, but the metadata no longer has it.",
                       that.topic);
  }
  std::string operator()(const VotedAfterErasure& that) const {
    return fmt::format("Controller {} had lost its log folder before it voted in epoch {}.",
                       that.controller, that.epoch);
  }

  std::string operator()(const WaitsToRegister& that) const {
    return fmt::format("Broker {} has started, and keeps its port closed until it is registered.",
                       that.broker);
  }
  std::string operator()(const RefusedRegistration& that) const {
    return fmt::format("The controller has refused to register broker {}, with {}.", that.broker,
                       that.error);
  }
  std::string operator()(const OldSessionEnds& that) const {
    return fmt::format("The session of its last process ends in {}.", format_duration(that.left));
  }
  std::string operator()(const Fenced& that) const {
    return fmt::format("Broker {} is fenced, so it may not lead or be in an ISR.", that.broker);
  }
  std::string operator()(const NotYetFenced& that) const {
    return fmt::format("Broker {} is not fenced, and only a working controller can fence it.",
                       that.broker);
  }
  std::string operator()(const Stopping& that) const {
    return fmt::format("Broker {} is stopping, and waits for the controller to let it exit.",
                       that.broker);
  }
  std::string operator()(const BehindOnMetadata& that) const {
    return fmt::format("Broker {} has not replayed the latest changes in the metadata log.",
                       that.broker);
  }

  std::string operator()(const EligibleAre& that) const {
    if (that.elr.empty())
      return "Its ISR is empty, and so is its list of eligible leader replicas.";
    return fmt::format("Its ISR is empty. It waits for its eligible leader replicas (ELR): {}.",
                       name_brokers(that.elr));
  }
  std::string operator()(const LastLeaderIs& that) const {
    return fmt::format("With an empty ELR it waits for broker {}, its last known leader.",
                       that.broker);
  }
  std::string operator()(const ErasedSinceItLed& that) const {
    return fmt::format("Broker {} has lost its {} since it began to lead.", that.broker,
                       that.by_power_cut ? "power" : "log folder");
  }
  std::string operator()(const ElectedAsLastLeader& that) const {
    return fmt::format(
        "Broker {} was elected only because it had led last: no replica was in the "
        "ISR or eligible.",
        that.broker);
  }

  const Snapshot& cluster;
};

}  // namespace

std::string say_of_kraft(const OfKraft& that, const Snapshot& cluster) {
  return std::visit(KraftSentences{cluster}, that);
}

}  // namespace brokerlab::lab::claim
