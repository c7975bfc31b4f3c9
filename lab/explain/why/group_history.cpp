// Why a group rebalanced, and why it reads records again. A coordinator knows the commits, and not
// how far a member has read. So for any client, these findings say where the next reader starts.
// Only the lab's own readers keep a ledger, which shows what they really read again.
#include <algorithm>
#include <array>

#include "brokerd/base/text.h"
#include "brokerd/coordinator/offsets_text.h"
#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/replica.h"
#include "brokerd/wire/error.h"
#include "lab/command/shown_command.h"
#include "lab/explain/why/group.h"

namespace brokerlab::lab {
namespace {

constexpr int kRebalancesExplainedMax = 3;
constexpr int kRebalancesCountedMax = 100;  // Each one that is counted costs a search.
// A delay that is a smaller part of a member's session than this does not end the session.
constexpr int kDelaysPerMemberSession = 10;

constexpr claim::Rule kResumeRule{
    "A member that is given a partition starts at the group's commit, so all that was read beyond "
    "the commit is read again. With no commit, it starts where auto.offset.reset says."};

// How long a replica's log was at a change of its role, or after a truncation.
Offset log_end_after(const EventDetails& what) {
  if (const auto leader = what.as<event::BecameLeader>()) return leader->log_end;
  if (const auto follower = what.as<event::BecameFollower>()) return follower->log_end;
  return what.as<event::LogTruncated>()->to;
}

// A leader that restarts before the controller has missed it keeps its epoch. If it has lost
// records, it writes others with the same offsets and the same epoch, so the log shows no loss.
bool were_lost_within_epoch(const Evidence& evidence, const TopicPartition& home,
                            const TapNote& commits) {
  using namespace event;
  EventQuery query = evidence.about(home, kinds_of<BecameLeader>());
  query.subject = commits.broker;
  const JournalEntry* const term = evidence.events.first(query, [&](const JournalEntry& entry) {
    const BecameLeader began = *entry.event.what.as<BecameLeader>();
    return entry.time > commits.last && began.leader_epoch == commits.epoch &&
           began.log_end < commits.to && could_serve_term(evidence, entry);
  });
  if (term == nullptr) return false;
  const JournalEntry* const start = evidence.events.last(
      {.kinds = kinds_of<BrokerStarting>(), .subject = commits.broker, .before = term->id});
  // A follower may have kept them. They are lost if every leader since then had been without them.
  query = evidence.about(home, kinds_of<BecameLeader, BecameFollower, LogTruncated>());
  query.after = start != nullptr ? start->id : EventId{raw(term->id) - 1};
  std::set<BrokerId> lacking;
  const JournalEntry* const keeper = evidence.events.first(query, [&](const JournalEntry& entry) {
    if (log_end_after(entry.event.what) < commits.to) lacking.insert(subject_of(entry));
    return entry.event.what.is<BecameLeader>() && !lacking.contains(subject_of(entry));
  });
  return keeper == nullptr && lacking.contains(evidence.cluster.partition(home).leader());
}

// The oldest first.
std::vector<TapNote> find_lost_commits(const Evidence& evidence, const GroupEvidence& group) {
  std::vector<TapNote> lost;
  for (const auto& [note, is_missing] : group.acknowledged) {
    if (is_missing || were_lost_within_epoch(evidence, group.home, note)) lost.push_back(note);
  }
  return lost;
}

class GroupHistory {
 public:
  GroupHistory(const Evidence& evidence, const GroupEvidence& group)
      : evidence_(evidence), group_(group) {}

  // The group's latest event of these kinds that passes the test, and that a true coordinator
  // recorded.
  [[nodiscard]] const JournalEntry* last(std::vector<std::string_view> kinds,
                                         const EventSearch::Test& test) const {
    return evidence_.events.last(
        {.kinds = std::move(kinds), .group = printable(group_.name)},
        [&](const JournalEntry& entry) { return test(entry) && !is_of_zombie(entry); });
  }

  // A coordinator that has been replaced goes on removing members, which have moved to the new one.
  [[nodiscard]] bool is_of_zombie(const JournalEntry& entry) const {
    if (!entry.event.partition) return false;
    EventQuery changes = evidence_.changes_of(*entry.event.partition);
    changes.before = entry.id;
    const JournalEntry* const latest = evidence_.events.last(changes);
    const auto change =
        latest != nullptr ? latest->event.what.shared<event::PartitionChange>() : std::nullopt;
    return change && change->leader != kNoBroker && change->leader != subject_of(entry);
  }

  [[nodiscard]] Finding finding(const char* about, const claim::group::Any& that) const {
    return {about, {of_group(that)}};
  }

  // It adds an event of the group, and the few events that led straight to it. The recorded causes
  // go on through every earlier rebalance.
  void trace_change(Finding& finding, const JournalEntry& change) const {
    finding.chain.emplace(change.id, &change);
    const EventDetails& what = change.event.what;
    if (what.is<event::MemberExpired>()) return trace_silence(finding, change);
    const auto rebalance = what.as<event::RebalanceStarted>();
    if ((!rebalance || rebalance->error) && !what.is<event::MemberDropped>()) return;
    const JournalEntry* const cause = evidence_.events.find(change.event.cause);
    if (cause == nullptr) return trace(evidence_, finding, nullptr);
    if (rebalance) return trace_change(finding, *cause);
    finding.chain.emplace(cause->id, cause);
  }

  void explain_removal(Explanation& out) const {
    const JournalEntry* const removal =
        last(kinds_of<event::MemberExpired, event::MemberDropped>(),
             [](const JournalEntry& entry) { return !offsets_held(entry).empty(); });
    if (removal == nullptr) return;
    const std::string member =
        removal->event.what.shared<event::GroupStatus>()->member.value_or("");
    Finding& found = out.emplace_back(
        finding("member-removed",
                claim::group::MemberRemoved{removal->id, member, offsets_held(*removal)}));
    trace_change(found, *removal);
    found.reasons.emplace_back(kResumeRule);
  }

  void explain_failed_commit(Explanation& out) const {
    const JournalEntry* const failure =
        last(kinds_of<event::CommitFailed>(),
             [&](const JournalEntry& entry) { return leaves_reads_uncommitted(entry); });
    if (failure == nullptr) return;
    const event::CommitFailed facts = *failure->event.what.as<event::CommitFailed>();
    Finding& found = out.emplace_back(finding(
        "commit-failed",
        claim::group::FailedCommit{failure->id, facts.error, parse_offset_list(facts.offered),
                                   parse_offset_list(facts.committed)}));
    trace_change(found, *failure);
    found.reasons.emplace_back(kResumeRule);
  }

  void explain_lost_commits(const std::vector<TapNote>& lost, Explanation& out) const {
    if (lost.empty()) return;
    const TapNote& commits = lost.back();
    Finding found =
        finding("commits-lost", claim::group::CommitsLost{group_.home, commits.epoch, commits.to,
                                                          commits.broker, commits.began});
    if (const JournalEntry* const term = trace_lost_commits(found, commits)) {
      const JournalEntry* const loaded = evidence_.events.first(
          {.kinds = kinds_of<event::GroupLoaded>(),
           .subject = subject_of(*term),
           .group = printable(group_.name),
           .after = term->id},
          [&](const JournalEntry& entry) { return entry.event.cause == term->id; });
      const auto committed =
          loaded != nullptr ? loaded->event.what.as<event::GroupLoaded>()->committed : std::nullopt;
      if (committed)
        found.reasons.emplace_back(of_group(
            claim::group::Loaded{loaded->id, subject_of(*loaded), parse_offset_list(*committed)}));
    }
    found.reasons.emplace_back(kResumeRule);
    found.remedy.is_final = true;
    out.push_back(found);
  }

  void explain_rewind(Explanation& out) const {
    const JournalEntry* const rewind =
        last(kinds_of<event::OffsetsRewound>(), [](const JournalEntry&) { return true; });
    if (rewind == nullptr) return;
    const event::OffsetsRewound facts = *rewind->event.what.as<event::OffsetsRewound>();
    Finding& found = out.emplace_back(
        finding("rewound", claim::group::Rewound{rewind->id, parse_offset_list(facts.previous),
                                                 parse_offset_list(facts.committed)}));
    trace_change(found, *rewind);
    found.reasons.emplace_back(
        claim::Rule{"A coordinator stores whatever offset a client commits, even a lower one."});
  }

  void explain_deleted_commits(Explanation& out) const {
    const JournalEntry* const deletion =
        last(kinds_of<event::OffsetsDeleted>(), [](const JournalEntry& entry) {
          return entry.event.what.as<event::OffsetsDeleted>()->reason.has_value();
        });
    if (deletion == nullptr) return;
    const std::string previous =
        deletion->event.what.as<event::OffsetsDeleted>()->previous.value_or("");
    Finding& found = out.emplace_back(
        finding("commits-deleted",
                claim::group::CommitsDeleted{deletion->id, parse_offset_list(previous)}));
    trace_change(found, *deletion);
    if (deletion->event.what.as<event::OffsetsDeleted>()->reason ==
        event::OffsetsDeleted::Reason::kTopicDeleted) {
      found.reasons.emplace_back(claim::Rule{
          "When a topic is deleted, so are its commits. A group with no commit and no member is "
          "then deleted too."});
    }
    found.reasons.emplace_back(
        claim::Rule{"With no commit, a member starts where auto.offset.reset says."});
  }

  void explain_own_rereads(const std::vector<TapNote>& lost, Explanation& out) const {
    if (group_.deliveries.rereads.empty()) return;
    const Reread& reread = group_.deliveries.rereads.back();
    Finding found =
        finding("reread", claim::group::ReadAgain{group_.deliveries.repeated, reread.partition,
                                                  reread.from, reread.to});
    if (const JournalEntry* const cause = trace_reread(found, reread, lost)) {
      found.reasons.insert(
          found.reasons.begin(),
          of_group(claim::group::BetweenReads{cause->id, reread.read_before, reread.read_again}));
    } else if (trace_new_share(found, reread)) {
      found.reasons.emplace_back(kResumeRule);
    } else if (const auto since = evidence_.events.complete_since(); since > reread.read_before) {
      found.origins.emplace_back(claim::JournalsEnd{*since});
    } else {
      found.origins.emplace_back(of_group(
          claim::group::RereadUnexplained{reread.partition, reread.from, reread.read_again}));
      found.reasons.emplace_back(
          claim::Rule{"A reader may go back by itself, as after OFFSET_OUT_OF_RANGE from a leader "
                      "with a shorter log (auto.offset.reset). No broker records that."});
    }
    out.push_back(found);
  }

 private:
  [[nodiscard]] Claim of_group(const claim::group::Any& that) const {
    return claim::OfGroup{group_.name, that};
  }

  static PartitionOffsets offsets_held(const JournalEntry& removal) {
    const auto facts = removal.event.what.shared<event::MemberRemoval>();
    return parse_offset_list(facts ? facts->committed.value_or("") : "");
  }

  // A member that has lost its place cannot repeat its commit. Any other client may have done so.
  [[nodiscard]] bool leaves_reads_uncommitted(const JournalEntry& failure) const {
    const event::CommitFailed facts = *failure.event.what.as<event::CommitFailed>();
    const bool has_lost_place = std::ranges::any_of(
        std::array{Error::kUnknownMemberId, Error::kIllegalGeneration, Error::kFencedInstanceId},
        [&](Error error) { return to_string(error) == facts.error; });
    const PartitionOffsets committed = has_lost_place || !group_.is_log_read
                                           ? parse_offset_list(facts.committed)
                                           : group_.committed;
    return std::ranges::any_of(parse_offset_list(facts.offered), [&](const auto& offer) {
      return !committed.contains(offer.first) || committed.at(offer.first) < offer.second;
    });
  }

  // The coordinator knows only that no heartbeat came. A fault explains that only if it lasted for
  // most of the member's session.
  void trace_silence(Finding& finding, const JournalEntry& expiry) const {
    const auto session_ms = expiry.event.what.as<event::MemberExpired>()->session_ms;
    if (!session_ms) return;
    const Duration session = Milliseconds{*session_ms};
    const BrokerId coordinator = subject_of(expiry);
    const auto obstacles_at = [&](Instant time) {
      Obstacles obstacles =
          worst_of(ObstacleFinder(evidence_, time, time).between(shm::kClients, coordinator));
      std::erase_if(obstacles, [&](const Obstacle& each) {
        const auto* const slow = std::get_if<claim::HasFault>(&each.claim);
        return slow != nullptr && slow->fault.bytes_per_second == 0 &&
               Duration{slow->fault.delay_ns} < session / kDelaysPerMemberSession;
      });
      return obstacles;
    };
    const Instant middle = expiry.time - session / 2;
    const Obstacles obstacles = obstacles_at(middle);
    if (!obstacles.empty() && !obstacles_at(middle + session / 4).empty()) {
      trace(evidence_, finding, obstacles);
      finding.reasons.emplace_back(
          of_group(claim::group::CoordinatorWasHindered{coordinator, middle}));
      return;
    }
    const JournalEntry* const action = evidence_.events.last(
        {.kinds = kinds_of<event::App>(), .before = expiry.id}, [&](const JournalEntry& entry) {
          const std::string done = entry.event.what.as<event::App>()->action;
          return entry.time >= expiry.time - session - session / kDelaysPerMemberSession &&
                 entry.time <= middle && (done == "kill" || done == "pause" || done == "stop");
        });
    if (action == nullptr) {
      finding.origins.emplace_back(
          of_group(claim::group::SilenceUnexplained{coordinator, expiry.time - session}));
      return;
    }
    finding.chain.emplace(action->id, action);
    finding.reasons.emplace_back(of_group(
        claim::group::AppWasSilenced{action->id, action->event.what.as<event::App>()->name}));
  }

  // Returns the event with which a leader began that lacked those commits, if the journals have it.
  const JournalEntry* trace_lost_commits(Finding& finding, const TapNote& commits) const {
    const WriteRange range{.partition = commits.partition,
                           .from = commits.from,
                           .to = commits.to,
                           .epoch = commits.epoch,
                           .broker = commits.broker,
                           .first_written = commits.began,
                           .last_acknowledged = commits.last};
    if (!explain_terms(evidence_, group_.home, range, commits.epoch, finding))
      trace(evidence_, finding, nullptr);
    const JournalEntry* term = nullptr;
    for (const auto& [id, entry] : finding.chain) {
      if (entry->event.what.is<event::BecameLeader>() && entry->event.partition == group_.home)
        term = entry;
    }
    return term;
  }

  // It takes the most direct cause that lies between the two reads, and returns that event.
  const JournalEntry* trace_reread(Finding& finding, const Reread& reread,
                                   const std::vector<TapNote>& lost) const {
    const auto is_between = [&](const JournalEntry& entry) {
      return reread.read_before <= entry.time && entry.time <= reread.read_again;
    };
    const auto starts_there = [&](const PartitionOffsets& offsets) {
      const auto found = offsets.find(reread.partition);
      return found != offsets.end() && (found->second == reread.from || found->second == kNoOffset);
    };
    for (const TapNote& commits : lost) {
      Finding loss = finding;
      loss.reasons = {};
      const JournalEntry* const term = trace_lost_commits(loss, commits);
      if (term == nullptr || !is_between(*term)) continue;
      finding.chain = loss.chain;
      finding.reasons = {of_group(claim::group::CommitsLost{group_.home, commits.epoch, commits.to,
                                                            commits.broker, commits.began})};
      return term;
    }
    const auto explains = [&](const JournalEntry& entry) {
      const EventDetails& what = entry.event.what;
      if (!is_between(entry)) return false;
      if (const auto rewind = what.as<event::OffsetsRewound>())
        return starts_there(parse_offset_list(rewind->committed));
      if (const auto failure = what.as<event::CommitFailed>())
        return starts_there(parse_offset_list(failure->committed));
      if (const auto deletion = what.as<event::OffsetsDeleted>())
        return parse_offset_list(deletion->previous.value_or("")).contains(reread.partition);
      return starts_there(offsets_held(entry));
    };
    const JournalEntry* cause = last(kinds_of<event::OffsetsRewound, event::OffsetsDeleted,
                                              event::MemberExpired, event::MemberDropped>(),
                                     explains);
    // A failed commit comes second, because it is often the result of a member's removal.
    if (cause == nullptr) cause = last(kinds_of<event::CommitFailed>(), explains);
    if (cause == nullptr) return nullptr;
    trace_change(finding, *cause);
    finding.reasons.emplace_back(kResumeRule);
    return cause;
  }

  // True if the reader began just where the latest rebalance before it told it to.
  bool trace_new_share(Finding& finding, const Reread& reread) const {
    EventQuery query{.kinds = kinds_of<event::GroupStable>(), .group = printable(group_.name)};
    const JournalEntry* const stable = evidence_.events.last(
        query, [&](const JournalEntry& entry) { return entry.time <= reread.read_again; });
    if (stable == nullptr) return false;
    const PartitionOffsets commits =
        parse_offset_list(stable->event.what.as<event::GroupStable>()->committed.value_or(""));
    const auto commit = commits.find(reread.partition);
    if (commit == commits.end()) return false;
    if (commit->second != reread.from &&
        (commit->second != kNoOffset || stable->time < reread.read_before))
      return false;
    query.kinds = kinds_of<event::RebalanceStarted>();
    query.subject = subject_of(*stable);
    query.before = stable->id;
    if (const JournalEntry* const rebalance = evidence_.events.last(query))
      trace_change(finding, *rebalance);
    finding.chain.emplace(stable->id, stable);
    finding.reasons.emplace_back(
        of_group(claim::group::StartedAtCommit{stable->id, reread.partition, commit->second}));
    return true;
  }

  const Evidence& evidence_;
  const GroupEvidence& group_;
};

}  // namespace

void trace_rebalance(const Evidence& evidence, const GroupEvidence& group, Finding& finding,
                     const JournalEntry& rebalance) {
  GroupHistory(evidence, group).trace_change(finding, rebalance);
}

void explain_rebalances(const Evidence& evidence, const GroupEvidence& group, Explanation& out) {
  const GroupHistory history(evidence, group);
  std::vector<EventId> latest;
  std::int64_t times = 0;
  const EventQuery rebalances{.kinds = kinds_of<event::RebalanceStarted>(),
                              .group = printable(group.name)};
  static_cast<void>(evidence.events.last(rebalances, [&](const JournalEntry& entry) {
    if (!history.is_of_zombie(entry) && ++times <= kRebalancesExplainedMax)
      latest.push_back(entry.id);
    return times == kRebalancesCountedMax;
  }));
  if (times == 0) return;
  Finding finding = history.finding(
      "rebalanced", claim::group::Rebalanced{
                        times, times < kRebalancesCountedMax && !evidence.events.complete_since()});
  for (const EventId id : latest) history.trace_change(finding, *evidence.events.find(id));
  if (times > kRebalancesExplainedMax) {
    finding.remedy.advice = "To see the earlier rebalances too: " +
                            shown_command({"ctl", "events", "--group", group.name});
  }
  out.push_back(finding);
}

void explain_rereads(const Evidence& evidence, const GroupEvidence& group, Explanation& out) {
  const GroupHistory history(evidence, group);
  const std::vector<TapNote> lost = find_lost_commits(evidence, group);
  history.explain_lost_commits(lost, out);
  history.explain_deleted_commits(out);
  history.explain_rewind(out);
  history.explain_removal(out);
  history.explain_failed_commit(out);
  history.explain_own_rereads(lost, out);
}

}  // namespace brokerlab::lab
