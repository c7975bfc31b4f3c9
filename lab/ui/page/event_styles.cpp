#include "lab/ui/page/event_styles.h"

#include "brokerd/events/reader.h"

namespace brokerlab::event {
namespace {

struct StyleReader {
  // The timeline labels these with their kind's name, and the plots do not mark them.
  using PassedOver =
      Kinds<StartRefused, LogRecovered, SessionLost, ShutdownRequested, ShutdownTryFailed,
            BrokerStopped, BrokerHalted, Crashed, Warning, ReachabilityReported, ControllerResigned,
            ControllerFenced, ElectionFailed, IsrShrunk, IsrExpanded, ReassignmentStarted,
            ReassignmentFinished, TopicDeleting, TopicDeleted, LeaderEpochRaised, IsrChangeRefused,
            FollowerFenced, LogRestarted, RecordsDeleted, LogCompacted, ProducersExpired,
            ReplicaDeleted, GroupCreated, GroupLoaded, GroupUnloaded, MemberJoined, MemberReplaced,
            MemberLeft, MemberExpired, MemberDropped, RebalanceStarted, GenerationStarted,
            GroupStable, GroupEmpty, MemberRejoined, CommitFailed, OffsetsRewound, OffsetsDeleted,
            GroupDeleted, OffsetsTopicNeeded, OffsetsTopicRefused, ProducerInitialized,
            TransactionChanged, ProducerFenced, ProducerRefused, TransactionLoaded,
            TransactionUnloaded, TransactionalIdExpired, MarkerRefused, TransactionTopicNeeded,
            TransactionTopicRefused, LabUp, LabDown, Swap, Trap, Glitch, Freeze, Thaw, Speed,
            TopicRequested, PartitionsRequested, DeletionRequested, ConfigRequested,
            ElectionRequested, ReassignmentRequested, ThrottleRequested, ThrottleLifted,
            LoadStarted, LoadStopped, WriterReplaced, App, Hidden, ClientAction, ClientSession>;

  void on(const SessionExpired& kind) { label(kind.kName, "expired"); }
  void on(const BrokerLeft& kind) { label(kind.kName, "sees it go"); }
  void on(const BrokerJoined& kind) { label(kind.kName, "sees it join"); }
  void on(const BrokerRegistered& kind) { label(kind.kName, "registers"); }
  void on(const BrokerStarting& kind) { label(kind.kName, "starts"); }
  void on(const LeaderElected& kind) { label(kind.kName, "elects"); }
  void on(const BecameLeader& kind) { label(kind.kName, "leads"); }
  void on(const BecameFollower& kind) { label(kind.kName, "follows"); }
  void on(const ReplicaOffline& kind) { label(kind.kName, "trims ISR"); }
  void on(const IsrShrinkProposed& kind) { label(kind.kName, "asks shrink"); }
  void on(const IsrExpandProposed& kind) { label(kind.kName, "asks expand"); }
  void on(const LogTruncated& kind) { label(kind.kName, "truncates"); }
  void on(const ControllerElected& kind) { label(kind.kName, "controller"); }
  void on(const RequestUndelivered& kind) { label(kind.kName, "no answer"); }
  void on(const PartitionOffline& kind) { label(kind.kName, "offline"); }

  void on(const PreVoteStarted& kind) { label(kind.kName, "pre-vote"); }
  void on(const CandidacyStarted& kind) { label(kind.kName, "candidate"); }
  void on(const VoteGranted& kind) { label(kind.kName, "votes yes"); }
  void on(const VoteRefused& kind) { label(kind.kName, "votes no"); }
  void on(const ControllerFound& kind) { label(kind.kName, "finds it"); }
  void on(const MetadataAppended& kind) { label(kind.kName, "appends"); }
  void on(const MetadataTruncated& kind) { label(kind.kName, "cuts log"); }
  void on(const MetadataSnapshotFetched& kind) { label(kind.kName, "snapshot"); }
  void on(const BrokerFenced& kind) { label(kind.kName, "fences"); }
  void on(const BrokerUnfenced& kind) { label(kind.kName, "unfences"); }
  void on(const BrokerShuttingDown& kind) { label(kind.kName, "hand-over"); }
  void on(const RegistrationRefused& kind) { label(kind.kName, "refused"); }
  void on(const UncleanShutdownDetected& kind) { label(kind.kName, "unclean"); }
  void on(const ElrChanged& kind) { label(kind.kName, "new ELR"); }
  void on(const ReplicaSetAside& kind) { label(kind.kName, "stray"); }

  void on(const ZnodeChanged& kind) { label(kind.kName, "znode"); }
  void on(const ClientHolds& kind) { label(kind.kName, "holds"); }
  void on(const ClientWatches& kind) { label(kind.kName, "watches"); }
  void on(const ClientNotified& kind) { label(kind.kName, "notified"); }
  void on(const ClientRefused& kind) { label(kind.kName, "refused"); }
  void on(const ResourceWrite& kind) { label(kind.kName, "resource"); }

  void on(const Kill& kind) { mark_in_plots(kind.kName); }
  void on(const Stop& kind) { mark_in_plots(kind.kName); }
  void on(const Start& kind) { mark_in_plots(kind.kName); }
  void on(const Pause& kind) { mark_in_plots(kind.kName); }
  void on(const Resume& kind) { mark_in_plots(kind.kName); }
  void on(const Isolate& kind) { mark_in_plots(kind.kName); }
  void on(const Cut& kind) { mark_in_plots(kind.kName); }
  void on(const Split& kind) { mark_in_plots(kind.kName); }
  void on(const Slow& kind) { mark_in_plots(kind.kName); }
  void on(const DiskFault& kind) { mark_in_plots(kind.kName); }
  void on(const Wipe& kind) { mark_in_plots(kind.kName); }
  void on(const Powercut& kind) { mark_in_plots(kind.kName); }
  void on(const Outage& kind) { mark_in_plots(kind.kName); }
  void on(const Heal& kind) { mark_in_plots(kind.kName); }
  void on(const TrapSprung& kind) { mark_in_plots(kind.kName); }

  void label(std::string_view kind, std::string_view text) {
    styles.emplace_back(kind, lab::Json::object({{"label", text}}));
  }
  void mark_in_plots(std::string_view kind) {
    styles.emplace_back(kind, lab::Json::object({{"marked", true}}));
  }

  lab::Json::Fields styles;
};

}  // namespace
}  // namespace brokerlab::event

namespace brokerlab::lab {

Json event_styles() {
  event::StyleReader reader;
  event::give_each_kind_to(reader);
  return Json::object(reader.styles);
}

}  // namespace brokerlab::lab
