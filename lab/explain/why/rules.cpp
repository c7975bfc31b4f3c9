#include "lab/explain/why/rules.h"

#include "brokerd/events/reader.h"

namespace brokerlab::event {
namespace {

std::string_view rule_of_election(ElectionStrategy strategy, bool is_kraft) {
  switch (strategy) {
    case ElectionStrategy::kNew:
      return is_kraft ? "The first unfenced replica leads a new partition."
                      : "The first live replica leads a new partition.";
    case ElectionStrategy::kOffline:
      if (is_kraft)
        return "A member of the ISR comes first, and the order of the replica list decides.";
      return "Only a member of the ISR may lead (unclean.leader.election.enable=false), and the "
             "order of the replica list decides.";
    case ElectionStrategy::kUnclean:
      if (is_kraft) {
        return "If no other rule gives a leader, any unfenced replica may lead if an operator asks "
               "or unclean.leader.election.enable=true.";
      }
      return "With no live member of the ISR, any replica may lead if an operator asks or "
             "unclean.leader.election.enable=true.";
    case ElectionStrategy::kEligible:
      return "If the ISR is empty, an eligible leader replica may lead. It has every committed "
             "record, because the high watermark has not moved since it left the ISR.";
    case ElectionStrategy::kLastKnown:
      return "If the ISR and the eligible leader replicas are both empty, the last known leader "
             "leads, whatever its log still has. This needs no setting.";
    case ElectionStrategy::kPreferred:
      return "The first replica gets the partition back when an operator asks, or at the next "
             "check (auto.leader.rebalance.enable, leader.imbalance.check.interval.seconds).";
    case ElectionStrategy::kControlledShutdown:
      return "A stopping broker hands over its partitions first (controlled.shutdown.enable).";
    case ElectionStrategy::kReassignment:
      return "A leader that is being removed is replaced once the new replicas are in sync.";
    case ElectionStrategy::kReachability:
      return "A leader that its peers cannot reach is replaced (lab.reachability.check).";
  }
  return "";
}

struct RuleReader {
  // `why` shows these without a rule.
  using PassedOver =
      Kinds<BrokerStarting, BrokerRegistered, StartRefused, LogRecovered, SessionLost,
            ShutdownRequested, ShutdownTryFailed, BrokerStopped, TrapSprung, Crashed, Warning,
            ReachabilityReported, ControllerResigned, ControllerFenced, IsrExpanded,
            ReassignmentFinished, TopicDeleting, TopicDeleted, LeaderEpochRaised, BecameLeader,
            BecameFollower, IsrChangeRefused, FollowerFenced, LogRestarted, RecordsDeleted,
            LogCompacted, ProducersExpired, ReplicaDeleted, GroupCreated, GroupLoaded,
            GroupUnloaded, MemberJoined, MemberReplaced, MemberLeft, MemberExpired, MemberDropped,
            RebalanceStarted, GenerationStarted, GroupStable, GroupEmpty, MemberRejoined,
            CommitFailed, OffsetsRewound, OffsetsDeleted, GroupDeleted, OffsetsTopicNeeded,
            OffsetsTopicRefused, ProducerInitialized, TransactionChanged, ProducerFenced,
            ProducerRefused, TransactionLoaded, TransactionUnloaded, TransactionalIdExpired,
            MarkerRefused, TransactionTopicNeeded, TransactionTopicRefused, LabUp, LabDown, Start,
            Stop, Kill, Pause, Resume, Wipe, Swap, Powercut, Isolate, Cut, Split, Slow, DiskFault,
            Trap, Outage, Heal, Glitch, Freeze, Thaw, Speed, TopicRequested, PartitionsRequested,
            DeletionRequested, ConfigRequested, ElectionRequested, ReassignmentRequested,
            ThrottleRequested, ThrottleLifted, LoadStarted, LoadStopped, WriterReplaced, App,
            Hidden, CandidacyStarted, VoteRefused, ControllerFound, MetadataAppended,
            MetadataTruncated, MetadataSnapshotFetched, BrokerFenced, BrokerShuttingDown,
            RegistrationRefused, ReplicaSetAside, ClientAction, ClientSession, ClientHolds,
            ClientWatches, ClientNotified, ClientRefused, ResourceWrite>;

  void on(const LeaderElected& election) {
    if (election.strategy) rule = rule_of_election(*election.strategy, is_kraft);
  }
  void on(const SessionExpired& /*event*/) {
    rule = is_kraft
               ? "A broker counts as alive until its session ends (broker.session.timeout.ms)."
               : "A broker counts as alive until its session ends (zookeeper.session.timeout.ms).";
  }
  void on(const BrokerLeft& /*event*/) {
    if (!is_kraft) rule = "Its znode in /brokers/ids is ephemeral, and ends with the session.";
  }
  void on(const ZnodeChanged& /*event*/) {
    rule = "The controller believes the znodes, whoever has changed them.";
  }
  void on(const BrokerJoined& /*event*/) {
    if (!is_kraft) rule = "The controller watches /brokers/ids.";
  }
  void on(const ControllerElected& /*event*/) {
    rule = is_kraft ? "The votes of a majority make a leader. It gives each unfenced broker a "
                      "fresh session."
                    : "The broker that creates /controller first is the controller.";
  }
  void on(const ReplicaOffline& /*event*/) {
    rule = is_kraft ? "Only an unfenced broker that is not stopping may be in an ISR."
                    : "The controller takes a dead or stopping broker out of every ISR.";
  }
  void on(const PartitionOffline& /*event*/) {
    rule = is_kraft ? "Even the last member leaves the ISR. It becomes an eligible leader replica."
                    : "The last member stays in the ISR, and only a member may lead.";
  }
  void on(const ElectionFailed& /*event*/) {
    rule = "A replica outside the ISR may not lead (unclean.leader.election.enable=false).";
  }
  void on(const IsrShrinkProposed& /*event*/) {
    rule = "A follower that lacks a record must catch up within replica.lag.time.max.ms.";
  }
  void on(const IsrShrunk& /*event*/) {
    rule = is_kraft
               ? "A leader's proposal takes effect only when a majority of the controllers has it."
               : "A leader's proposal takes effect only when the controller has recorded it.";
  }
  void on(const IsrExpandProposed& /*event*/) {
    rule = "A follower may rejoin once it has reached the high watermark.";
  }
  void on(const LogTruncated& /*event*/) {
    rule = "A follower removes the records that its leader does not have.";
  }
  void on(const RequestUndelivered& /*event*/) {
    rule = "The controller keeps retrying for as long as the broker has a session.";
  }
  void on(const BrokerHalted& /*event*/) {
    if (!is_kraft) rule = "A broker whose only log folder fails exits at once (log.dirs).";
  }
  void on(const ReassignmentStarted& /*event*/) {
    rule = "The partition has both its old and its new replicas until the new ones are in sync.";
  }
  void on(const PreVoteStarted& /*event*/) {
    rule =
        "A voter stands only if a majority has lost touch with the leader too "
        "(controller.quorum.fetch.timeout.ms).";
  }
  void on(const VoteGranted& /*event*/) {
    rule =
        "A voter has one vote in each epoch, and never gives it to a candidate with an older log.";
  }
  void on(const BrokerUnfenced& /*event*/) {
    rule = "A heartbeat undoes a fencing, if the broker has replayed its own registration.";
  }
  void on(const UncleanShutdownDetected& /*event*/) {
    rule = "Only a clean stop leaves a proof, so a kill, a power cut and a wipe look alike.";
  }
  void on(const ElrChanged& /*event*/) {
    rule =
        "A replica that leaves an ISR below min.insync.replicas stays eligible, until it comes "
        "back without a clean stop.";
  }

  bool is_kraft = false;
  std::string_view rule;
};

}  // namespace
}  // namespace brokerlab::event

namespace brokerlab::lab {

std::string_view rule_behind(const Event& event, ClusterMode mode) {
  event::RuleReader reader{.is_kraft = mode == ClusterMode::kKraft};
  event::give_to(reader, event.what);
  return reader.rule;
}

}  // namespace brokerlab::lab
