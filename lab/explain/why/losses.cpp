// Ties each lost record to the election that lost it. Only events up to that election decide this,
// so no later event changes the answer.
#include <fmt/core.h>
#include <algorithm>
#include <map>

#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/replica.h"
#include "lab/explain/audit/report.h"
#include "lab/explain/why/findings.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kLossesExplainedMax = 4;

// One broker's beginning as the leader.
struct Term {
  EventId id;
  LeaderEpoch epoch;
  Offset kept_to;  // Its log had the records of the lost range's epoch up to here.
};

std::optional<LeaderEpoch> epoch_of(const Evidence& evidence, const TopicPartition& id,
                                    const WriteRange& range) {
  if (range.epoch) return range.epoch;
  EventQuery query = evidence.about(id, kinds_of<event::BecameLeader>());
  query.subject = range.broker;
  const JournalEntry* const role = evidence.events.last(
      query, [&](const JournalEntry& entry) { return entry.time <= range.last_acknowledged; });
  if (role == nullptr) return std::nullopt;
  return role->event.what.as<event::BecameLeader>()->leader_epoch;
}

// The terms after the write, in order. A log is a beginning of the log of the leader that wrote its
// last record, so each term's records follow from an earlier term's.
std::vector<Term> later_terms(const Evidence& evidence, const TopicPartition& id,
                              const WriteRange& range, LeaderEpoch written_in) {
  std::vector<Term> terms;
  std::map<LeaderEpoch, Offset> kept_by;
  Offset intact_to{INT64_MAX};
  evidence.events.for_each(
      evidence.about(id, kinds_of<event::BecameLeader>()), [&](const JournalEntry& entry) {
        const event::BecameLeader began = *entry.event.what.as<event::BecameLeader>();
        if (began.leader_epoch < written_in || !could_serve_term(evidence, entry)) return;
        if (began.leader_epoch == written_in) {
          if (entry.time <= range.last_acknowledged) return;
          // The leader has restarted within its epoch. What it writes next has the same epoch, and
          // is not these records.
          intact_to = std::min(intact_to, began.log_end);
        }
        Offset kept_to = std::min(began.log_end, intact_to);
        if (began.log_epoch && *began.log_epoch < written_in) kept_to = Offset{0};
        if (began.log_epoch && *began.log_epoch > written_in && kept_by.contains(*began.log_epoch))
          kept_to = std::min(kept_to, kept_by.at(*began.log_epoch));
        kept_by[began.leader_epoch] = kept_to;
        terms.push_back({entry.id, began.leader_epoch, kept_to});
      });
  std::ranges::stable_sort(terms, {}, &Term::epoch);
  return terms;
}

void add_as_it_is(Finding& finding, const JournalEntry* entry) {
  if (entry != nullptr) finding.chain.emplace(entry->id, entry);
}

const JournalEntry* truncation_of(const Evidence& evidence, const TopicPartition& id,
                                  const WriteRange& range, EventQuery query) {
  query.kinds = kinds_of<event::LogTruncated>();
  query.partition = id;
  return evidence.events.first(query, [&](const JournalEntry& entry) {
    const event::LogTruncated cut = *entry.event.what.as<event::LogTruncated>();
    return entry.time >= range.first_written && range.from && cut.to < *range.to &&
           cut.from > *range.from;
  });
}

// Returns false if the new leader had lost none of its data.
bool explain_erasure(const Evidence& evidence, const WriteRange& range, const JournalEntry& role,
                     Finding& finding) {
  const BrokerId leader = subject_of(role);
  const auto since_write = [&](std::vector<std::string_view> kinds) {
    auto found =
        evidence.events.all({.kinds = std::move(kinds), .subject = leader, .before = role.id});
    std::erase_if(found,
                  [&](const JournalEntry* each) { return each->time < range.first_written; });
    return found;
  };
  std::vector<const JournalEntry*> erasures = since_write(kinds_of<event::Wipe, event::Powercut>());
  // A broker does not start with another's folder. So a swap has either been undone, or has given
  // it an empty one.
  if (erasures.empty() && role.event.what.as<event::BecameLeader>()->log_end == Offset{0})
    erasures = since_write(kinds_of<event::Swap>());
  for (const JournalEntry* const erasure : erasures) {
    const bool by_power_cut = erasure->event.what.is<event::Powercut>();
    trace(evidence, finding, erasure);
    finding.reasons.emplace_back(claim::LostItsData{leader, range.first_written, by_power_cut});
    finding.reasons.emplace_back(claim::Rule{
        by_power_cut
            ? "An acknowledged record is in the page cache, and not yet on disk (flush.messages)."
            : "The controller knows which brokers are in the ISR, but not what is on their "
              "disks."});
  }
  return !erasures.empty();
}

// Why that leader lacked the records. `since` is the last epoch whose leader had them.
void explain_term(const Evidence& evidence, const TopicPartition& id, const WriteRange& range,
                  const Term& term, LeaderEpoch since, Finding& finding) {
  const JournalEntry& role = *evidence.events.find(term.id);
  const BrokerId leader = subject_of(role);
  finding.reasons.emplace_back(claim::BeganWithout{
      leader, id, term.epoch, role.event.what.as<event::BecameLeader>()->log_end});
  EventQuery query = evidence.about(id, kinds_of<event::LeaderElected>());
  query.before = role.id;
  bool is_elected = false;
  bool is_unclean = false;
  bool was_last_known = false;
  (void)evidence.events.last(query, [&](const JournalEntry& entry) {
    const event::LeaderElected election = *entry.event.what.as<event::LeaderElected>();
    const LeaderEpoch epoch = election.change.leader_epoch;
    const bool breaks_isr = event::is_unclean(election.strategy);
    if (epoch <= since) return true;
    if (epoch > term.epoch || (std::exchange(is_elected, true) && !breaks_isr)) return false;
    trace(evidence, finding, evidence.events.find(entry.id));
    if (!breaks_isr) return false;
    is_unclean = true;
    if (election.strategy == event::ElectionStrategy::kLastKnown) {
      finding.reasons.emplace_back(claim::ElectedAsLastLeader{election.change.leader, id, epoch});
      was_last_known = true;
    } else {
      finding.reasons.emplace_back(claim::ElectedUnclean{election.change.leader, id, epoch});
    }
    trace(evidence, finding, departure_from_isr(evidence, id, election.change.leader, entry.id),
          election.change.leader);
    return false;
  });
  is_elected ? add_as_it_is(finding, &role) : trace(evidence, finding, &role);
  add_as_it_is(finding, truncation_of(evidence, id, range, {.subject = leader, .before = role.id}));
  const bool is_erased = explain_erasure(evidence, range, role, finding);
  if (is_unclean) finding.remedy.advice = "To keep committed records, allow no unclean election.";
  if (was_last_known) {
    finding.remedy.advice =
        "No setting prevents that election. If the last leader has lost its disk, keep it down "
        "until another replica leads.";
  }
  const BrokerId controller = evidence.controller_at(role.time);
  if (role.time < range.last_acknowledged && controller != kNoBroker && leader != range.broker) {
    // The old leader went on taking writes, because it had not been told.
    const Instant from = std::max(role.time, range.first_written);
    const ObstacleFinder then(evidence, from, from);
    trace(evidence, finding,
          worst_of(then.telling(controller, range.broker) + then.silencing(range.broker)));
  }
  if (is_unclean || is_erased || range.acks < 0) return;
  if (role.time > range.first_written)
    trace(evidence, finding,
          worst_of(ObstacleFinder(evidence, range.first_written,
                                  std::min(range.last_acknowledged, role.time))
                       .between(leader, range.broker)));
  finding.reasons.emplace_back(
      claim::Rule{"A write with acks=1 or acks=0 does not wait for the followers."});
  finding.remedy.advice = "Write with acks=all.";
}

// A broker refuses a write if it does not know that it leads.
void trace_refusal(const Evidence& evidence, const TopicPartition& id, const WriteRange& range,
                   Finding& finding) {
  const auto is_earlier = [&](const JournalEntry& entry) {
    return entry.time <= range.last_acknowledged;
  };
  EventQuery roles = evidence.about(id, kinds_of<event::BecameLeader, event::BecameFollower>());
  roles.subject = range.broker;
  const JournalEntry* const start = evidence.events.last(
      {.kinds = kinds_of<event::BrokerStarting>(), .subject = range.broker}, is_earlier);
  if (start != nullptr) roles.after = std::max(roles.after, start->id);
  const JournalEntry* const role = evidence.events.last(roles, is_earlier);
  if (role != nullptr && role->event.what.is<event::BecameLeader>())
    return trace(evidence, finding, nullptr);
  trace(evidence, finding,
        evidence.events.last(evidence.about(id, kinds_of<event::LeaderElected>()), is_earlier));
  const BrokerId controller = evidence.controller_at(range.last_acknowledged);
  if (controller != kNoBroker)
    trace(evidence, finding,
          ObstacleFinder(evidence, range.first_written, range.last_acknowledged)
              .telling(controller, range.broker));
  finding.reasons.emplace_back(claim::DidNotLead{range.broker, id, range.last_acknowledged});
}

// The producer does not learn an offset, nor whether the broker took the write.
void explain_unanswered(const Evidence& evidence, const TopicPartition& id, const WriteRange& range,
                        Finding& finding) {
  const Instant end = range.last_acknowledged + evidence.units.session;
  // If the broker did take it, it was among the records of that epoch which a later leader lacked.
  const LeaderEpoch epoch = epoch_of(evidence, id, range).value_or(kNoLeaderEpoch);
  const auto written = evidence.written_in(id, epoch);
  if (written && written->last >= range.first_written) {
    WriteRange widest = range;
    widest.from = written->from;
    widest.to = written->to;
    (void)explain_terms(evidence, id, widest, epoch, finding);
  }
  const ObstacleFinder then(evidence, range.first_written, range.last_acknowledged);
  trace(evidence, finding,
        worst_of(then.between(shm::kClients, range.broker) + then.silencing(range.broker)));
  const JournalEntry* const change =
      evidence.events.first(evidence.changes_of(id), [&](const JournalEntry& entry) {
        const auto changed = entry.event.what.shared<event::PartitionChange>();
        return changed && entry.time >= range.first_written && entry.time <= end &&
               changed->previous_leader == range.broker && changed->leader != range.broker;
      });
  if (change != nullptr) trace(evidence, finding, change);
  if (finding.chain.empty()) trace_refusal(evidence, id, range, finding);
  finding.reasons.emplace_back(
      claim::Rule{"With acks=0 a producer counts a write as done once it has sent it, and never "
                  "learns what became of it."});
  finding.remedy.advice = "Write with acks=all.";
}

// A broker that still leads in an old epoch may be elected again. It has no new term until it is
// told.
void trace_untold_election(const Evidence& evidence, const TopicPartition& id,
                           LeaderEpoch written_in, Finding& finding) {
  const PartitionStatus& partition = evidence.cluster.partition(id);
  const ReplicaView* const leader = evidence.leader_view(partition);
  if (leader == nullptr || leader->leader_epoch >= written_in)
    return trace(evidence, finding, nullptr);
  trace(evidence, finding,
        evidence.events.last(evidence.about(id, kinds_of<event::LeaderElected>())));
  finding.reasons.emplace_back(
      claim::MissedEpoch{partition.leader(), id, partition.state->leader_epoch});
}

bool still_holds(const Evidence& evidence, const TopicPartition& id, const WriteRange& range,
                 LeaderEpoch written_in) {
  const ReplicaView* const view = evidence.cluster.replica(range.broker, id);
  if (view == nullptr || view->log_end < *range.to || view->log_start > *range.from) return false;
  // After a restart in the same epoch, other records may have these offsets.
  const JournalEntry* const restart = evidence.events.last(
      {.kinds = kinds_of<event::Wipe, event::Swap, event::Powercut>(), .subject = range.broker});
  return epoch_at(*view, *range.to + -1) == written_in &&
         (restart == nullptr || restart->time < range.first_written);
}

Finding explain_loss(const Evidence& evidence, const Audit& audit, const TopicPartition& id,
                     const WriteRange& range) {
  Finding finding{
      "lost",
      {claim::Lost{id, range,
                   range.records.empty() ? "" : name_records(audit.ledger, range.records)}}};
  finding.remedy.is_final = true;
  if (!range.from) {
    explain_unanswered(evidence, id, range, finding);
    return finding;
  }
  const LeaderEpoch written_in = epoch_of(evidence, id, range).value_or(kNoLeaderEpoch);
  if (written_in == kNoLeaderEpoch || !explain_terms(evidence, id, range, written_in, finding))
    trace_untold_election(evidence, id, written_in, finding);
  if (still_holds(evidence, id, range, written_in)) {
    finding.reasons.emplace_back(claim::StillHolds{range.broker, id, range});
  } else {
    add_as_it_is(finding, truncation_of(evidence, id, range, {.subject = range.broker}));
  }
  return finding;
}

// An outside consumer has been given records that the log no longer has.
Finding explain_taken_back(const Evidence& evidence, const TopicPartition& id,
                           const WriteRange& range) {
  Finding finding{.about = "taken-back",
                  .headline = {claim::TakenBack{id, range}},
                  .remedy = {.is_final = true}};
  if (!range.from || !range.epoch || !explain_terms(evidence, id, range, *range.epoch, finding))
    trace(evidence, finding, nullptr);
  return finding;
}

}  // namespace

bool explain_terms(const Evidence& evidence, const TopicPartition& id, const WriteRange& range,
                   LeaderEpoch written_in, Finding& finding) {
  std::vector<Term> terms = later_terms(evidence, id, range, written_in);
  // A record is not lost while a later leader has it again.
  for (std::size_t i = terms.size(); i > 1; --i)
    terms[i - 2].kept_to = std::max(terms[i - 2].kept_to, terms[i - 1].kept_to);
  Term before{.epoch = written_in, .kept_to = *range.to};
  for (const Term& term : terms) {
    if (term.kept_to < before.kept_to && before.kept_to > *range.from)
      explain_term(evidence, id, range, term, before.epoch, finding);
    before = {term.id, term.epoch, std::min(term.kept_to, before.kept_to)};
  }
  return !finding.reasons.empty();
}

void explain_losses(const Evidence& evidence, const Audit& audit, const PartitionStatus& partition,
                    Explanation& out) {
  const TopicPartition& id = partition.partition;
  Explanation found;
  std::int64_t unexplained = 0;
  for (auto range = audit.losses.rbegin(); range != audit.losses.rend(); ++range) {
    if (range->partition != id.index) continue;
    if (found.size() < kLossesExplainedMax) {
      found.push_back(explain_loss(evidence, audit, id, *range));
    } else {
      unexplained += range->count;
    }
  }
  if (unexplained > 0) {
    found.push_back(
        {.about = "lost-earlier",
         .headline = {claim::MoreLost{id, unexplained}},
         .remedy = {.advice = "They are listed by: ctl audit " + id.topic, .is_final = true}});
  }
  std::size_t readers = 0;
  for (auto range = audit.outside.taken_back.rbegin(); range != audit.outside.taken_back.rend();
       ++range) {
    if (range->partition == id.index && ++readers <= kLossesExplainedMax)
      found.push_back(explain_taken_back(evidence, id, *range));
  }
  std::size_t doubts = 0;
  for (const TapNote& note : audit.outside_doubts) {
    if (note.partition == id.index && ++doubts <= kLossesExplainedMax)
      found.push_back({"maybe-lost", {claim::MaybeLost{describe_outside_doubt(id.topic, note)}}});
  }
  out.insert(out.begin(), found.begin(), found.end());
}

}  // namespace brokerlab::lab
