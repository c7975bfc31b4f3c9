#include "lab/search/seeded/coverage.h"

#include <fmt/core.h>

#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/group.h"
#include "brokerd/events/quorum.h"
#include "brokerd/events/replica.h"
#include "brokerd/log/record_batch.h"
#include "brokerd/wire/error.h"
#include "lab/cluster/timeline.h"

namespace brokerlab::sim {
namespace {

// A path is a kind of event. For three kinds, it also has the fact that tells their cases apart.
std::string path_of(const EventDetails& what) {
  const std::string& kind = what.kind_name();
  if (const auto truncation = what.as<event::LogTruncated>()) {
    if (truncation->committed > 0) return kind + ":committed";
  } else if (const auto election = what.as<event::LeaderElected>()) {
    return fmt::format("{}:{}", kind,
                       event::kElectionStrategyNames.at(raw(election->strategy.value())));
  } else if (const auto refusal = what.as<event::IsrChangeRefused>()) {
    return kind + ':' + refusal->error;
  }
  return kind;
}

// Other paths are counted too. These are listed so that they are shown even if their count is zero.
std::vector<std::string> rare_paths() {
  using namespace event;
  std::vector<std::string> paths;
  for (const std::string_view kind : {BrokerHalted::kName,
                                      ControllerFenced::kName,
                                      ControllerResigned::kName,
                                      Crashed::kName,
                                      ElectionFailed::kName,
                                      FollowerFenced::kName,
                                      GroupLoaded::kName,
                                      GroupUnloaded::kName,
                                      IsrExpanded::kName,
                                      IsrShrunk::kName,
                                      LogRecovered::kName,
                                      LogRestarted::kName,
                                      LogTruncated::kName,
                                      MemberExpired::kName,
                                      OffsetsTopicRefused::kName,
                                      PartitionOffline::kName,
                                      ReassignmentFinished::kName,
                                      ReplicaDeleted::kName,
                                      RequestUndelivered::kName,
                                      SessionLost::kName,
                                      ShutdownTryFailed::kName,
                                      StartRefused::kName,
                                      ThrottleLifted::kName,
                                      TopicDeleted::kName,
                                      TrapSprung::kName}) {
    paths.emplace_back(kind);
  }
  paths.push_back(path_of(LogTruncated{.committed = 1}));
  for (const Error error :
       {Error::kFencedLeaderEpoch, Error::kIneligibleReplica, Error::kUnknownTopicId}) {
    paths.push_back(path_of(IsrChangeRefused{to_string(error)}));
  }
  using enum ElectionStrategy;
  for (const auto strategy :
       {kControlledShutdown, kOffline, kPreferred, kReachability, kReassignment, kUnclean}) {
    paths.push_back(path_of(LeaderElected{strategy}));
  }
  return paths;
}

std::vector<std::string> rare_kraft_paths() {
  using namespace event;
  std::vector<std::string> paths;
  for (const std::string_view kind :
       {BrokerFenced::kName, BrokerHalted::kName, BrokerShuttingDown::kName,
        ControllerResigned::kName, Crashed::kName, ElrChanged::kName, LogTruncated::kName,
        MetadataSnapshotFetched::kName, MetadataTruncated::kName, ReassignmentFinished::kName,
        RegistrationRefused::kName, ReplicaSetAside::kName, TrapSprung::kName,
        UncleanShutdownDetected::kName, VoteRefused::kName}) {
    paths.emplace_back(kind);
  }
  return paths;
}

}  // namespace

Coverage::Coverage(const std::vector<ClusterMode>& modes) {
  for (const ClusterMode mode : modes) {
    for (const std::string& path : mode == ClusterMode::kKraft ? rare_kraft_paths() : rare_paths())
      paths_[path] = 0;
  }
}

void Coverage::add(Simulation& finished) {
  std::set<std::string> reached;
  for (const JournalEntry& entry : finished.world.journal.entries()) {
    if (entry.actor != "ctl" || entry.event.what.is<event::ThrottleLifted>())
      reached.insert(path_of(entry.event.what));
    JournalEntry wordless = entry;
    wordless.event.text.clear();
    digest_ = Dice(digest_ + crc32c(to_json_line(wordless))).next();
  }
  for (const std::string& path : reached) ++paths_[path];
  for (const LossCause cause : finished.checker.results().losses) ++losses_[cause];
  simulated_ += finished.clock().now().time_since_epoch();
}

std::string Coverage::digest() const { return fmt::format("{:016x}", digest_); }

}  // namespace brokerlab::sim
