// Which controller is active in KRaft mode and how it was elected, or why none can commit.
#include <algorithm>

#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/quorum.h"
#include "lab/cluster/quorum.h"
#include "lab/explain/why/findings.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kUncommittedExplainedMax = 3;

// The election of that epoch. Null if the journals lack it.
const JournalEntry* election_of_epoch(const Evidence& evidence, ControllerEpoch epoch) {
  return evidence.events.last(
      {kinds_of<event::ControllerElected>()}, [&](const JournalEntry& entry) {
        return entry.event.what.as<event::ControllerElected>()->controller_epoch == epoch;
      });
}

void trace_with_votes(const Evidence& evidence, Finding& finding, const JournalEntry* election) {
  trace(evidence, finding, election);
  if (election == nullptr) return;
  for (const JournalEntry* const vote : votes_of(evidence, *election))
    finding.chain.emplace(vote->id, vote);
}

// Adds how the last leader of the quorum has ceased to be that, if it has resigned or restarted.
void trace_end_of_office(const Evidence& evidence, Finding& finding) {
  using namespace event;
  const JournalEntry* const election = evidence.events.last({kinds_of<ControllerElected>()});
  if (election == nullptr) return;
  const JournalEntry* const end =
      evidence.events.first({.kinds = kinds_of<ControllerResigned, BrokerStarting>(),
                             .subject = subject_of(*election),
                             .after = election->id});
  if (end == nullptr) return;
  trace(evidence, finding, end);
  if (!end->event.what.is<BrokerStarting>()) return;
  if (const JournalEntry* exit = end_of_process_before(evidence, *end))
    trace(evidence, finding, exit);
}

bool is_deaf_voter(const Snapshot& cluster, const BrokerStatus& voter) {
  std::size_t asked = 1;
  std::size_t fetching = 1;
  for (const BrokerStatus& other : cluster.controllers) {
    if (other.id == voter.id || other.state != ProcessState::kRunning) continue;
    asked += cluster.reaches_controller(voter.id, other.id) ? 1 : 0;
    fetching += cluster.reaches_controller(other.id, voter.id) ? 1 : 0;
  }
  return voter.state == ProcessState::kRunning && asked >= cluster.majority() &&
         fetching < cluster.majority();
}

Finding explain_lack_of_controller(const Evidence& evidence) {
  const Snapshot& cluster = evidence.cluster;
  Finding finding{"no-controller", {claim::NoActiveController{}}};
  if (cluster.controller != kNoBroker) finding.headline = {claim::CannotCommit{cluster.controller}};
  trace_end_of_office(evidence, finding);
  blame(evidence, finding, ObstacleFinder(evidence).against_quorum());
  const std::int64_t running =
      std::ranges::count(cluster.controllers, ProcessState::kRunning, &BrokerStatus::state);
  const bool can_elect = can_elect_controller(cluster);
  if (can_elect) {
    finding.reasons.insert(
        finding.reasons.end(),
        {claim::CanElect{}, claim::Rule{"A voter stands when it has not fetched from a leader for "
                                        "controller.quorum.fetch.timeout.ms."}});
  } else if (running < static_cast<std::int64_t>(cluster.majority())) {
    finding.reasons.emplace_back(claim::VotersRunning{running, std::ssize(cluster.controllers)});
  } else {
    finding.reasons.emplace_back(claim::NoMajorityConnected{});
  }
  const bool is_any_slow = std::ranges::any_of(cluster.voters(), [&](BrokerId voter) {
    return cluster.faults.find(shm::Fault::Kind::kSlow, raw(voter)) != nullptr ||
           !ObstacleFinder(evidence).delaying(voter, cluster.voters()).empty() ||
           cluster.faults.find(shm::Fault::Kind::kDiskSlow, raw(voter)) != nullptr;
  });
  for (const BrokerStatus& voter : cluster.controllers) {
    if (!can_elect && !is_any_slow && is_deaf_voter(cluster, voter))
      finding.reasons.emplace_back(claim::DeafVoter{voter.id});
  }
  finding.reasons.emplace_back(claim::Rule{
      "Meanwhile a leader that runs goes on serving clients. But no broker is fenced, nobody is "
      "elected, no ISR changes and no topic can be created."});
  finding.remedy = Repair(evidence).has_controller().remedy();
  if (finding.remedy.commands.empty() && finding.remedy.advice.empty())
    finding.remedy.advice = "Wait for the election.";
  return finding;
}

// True if the process that has appended the decision still has it.
bool is_still_in_log(const Evidence& evidence, const JournalEntry& decision, BrokerId author) {
  using namespace event;
  const BrokerStatus* const node = evidence.cluster.find(author);
  return node != nullptr && node->quorum() != nullptr &&
         node->quorum()->log_end >= decision.event.what.as<MetadataAppended>()->to &&
         evidence.events.first(
             {.kinds = kinds_of<MetadataTruncated, MetadataSnapshotFetched, BrokerStarting>(),
              .subject = author,
              .after = decision.id}) == nullptr;
}

// The first decisions that wait for a commit. `only` limits them to those of one controller.
void explain_uncommitted(const Evidence& evidence, BrokerId only, Explanation& out) {
  const auto author_of = [](const JournalEntry& entry) {
    return broker_of_actor(entry.actor).value_or(kNoBroker);
  };
  const Offset committed = evidence.cluster.metadata_log.end;
  const JournalEntry* const settled =
      evidence.events.last({kinds_of<event::MetadataAppended>()}, [&](const JournalEntry& entry) {
        return entry.event.what.as<event::MetadataAppended>()->to <= committed;
      });
  Finding finding{"uncommitted"};
  for (const JournalEntry* const decision :
       evidence.events.all({.kinds = kinds_of<event::MetadataAppended>(),
       .after = settled != nullptr ? settled->id : EventId::kNone})) {
    const BrokerId author = author_of(*decision);
    if (finding.chain.size() == kUncommittedExplainedMax || (only != kNoBroker && author != only) ||
        !is_still_in_log(evidence, *decision, author))
      continue;
    const event::MetadataAppended records = *decision->event.what.as<event::MetadataAppended>();
    finding.headline.emplace_back(claim::Uncommitted{author, records.from, records.to});
    finding.chain.emplace(decision->id, decision);
  }
  if (finding.headline.empty()) return;
  finding.reasons = {
      claim::Rule{"No broker acts on a decision before a majority of the controllers has stored "
                  "it. If the next leader has it, it takes effect then, even if its client has "
                  "given up. If not, it is cut from the log."}};
  out.push_back(finding);
}

Finding explain_standby(const Evidence& evidence, const BrokerStatus& voter) {
  const QuorumView& view = *voter.quorum();
  const BrokerId leader = view.role == QuorumRole::kFollower ? view.leader : kNoBroker;
  Finding finding{"standby", {claim::Standby{voter.id, leader, view.epoch}}};
  if (leader != kNoBroker)
    trace_with_votes(evidence, finding, election_of_epoch(evidence, view.epoch));
  if (!has_working_controller(evidence.cluster)) return finding;
  const Obstacles obstacles =
      worst_of(ObstacleFinder(evidence).to_controller(voter.id, evidence.cluster.controller));
  if (only_slow(obstacles)) return finding;
  blame(evidence, finding, obstacles);
  finding.reasons.emplace_back(
      claim::Rule{"A voter that cannot fetch asks for pre-votes. Those who still fetch from the "
                  "leader refuse, so it cannot raise the epoch."});
  finding.remedy = Repair(evidence).lifts(obstacles).remedy();
  return finding;
}

}  // namespace

void explain_quorum(const Evidence& evidence, Explanation& out) {
  if (has_working_controller(evidence.cluster)) return;
  out.push_back(explain_lack_of_controller(evidence));
  explain_uncommitted(evidence, kNoBroker, out);
}

void explain_voter(const Evidence& evidence, const BrokerStatus& voter, Explanation& out) {
  const Snapshot& cluster = evidence.cluster;
  const QuorumView* const view = voter.quorum();
  if (view == nullptr) return;
  if (cluster.controller == voter.id) {
    Finding& finding =
        out.emplace_back(Finding{"controller", {claim::ActiveController{voter.id, view->epoch}}});
    trace_with_votes(evidence, finding, election_of_epoch(evidence, view->epoch));
    return;
  }
  if (view->role == QuorumRole::kLeader && view->epoch < cluster.controller_epoch) {
    Finding& finding =
        out.emplace_back(Finding{"zombie", {claim::BelievesItIsController{voter.id}}});
    if (cluster.controller != kNoBroker)
      trace_with_votes(evidence, finding, election_of_epoch(evidence, cluster.controller_epoch));
    finding.reasons = {
        claim::Rule{"A leader resigns when it hears of a newer epoch, or when no majority has "
                    "fetched from it for 1.5 times controller.quorum.fetch.timeout.ms. Until then "
                    "it can append decisions, but not commit them."}};
    finding.remedy = Repair(evidence).lifts(ObstacleFinder(evidence).halting(voter.id)).remedy();
  } else {
    out.push_back(explain_standby(evidence, voter));
  }
  if (has_working_controller(cluster)) explain_uncommitted(evidence, voter.id, out);
}

}  // namespace brokerlab::lab
