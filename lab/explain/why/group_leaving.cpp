// A consumer whose program polls too seldom leaves its group, joins again, and starts at the same
// commit. The coordinator sees only ordinary requests, so this looks for that pattern.
#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/coordinator/offsets_text.h"
#include "lab/explain/why/group.h"

namespace brokerlab::lab {
namespace {

constexpr std::int64_t kLeavesCountedMax = 100;  // Each one that is counted costs some searches.

std::string member_in(const JournalEntry& entry) {
  return entry.event.what.shared<event::GroupStatus>()->member.value_or("");
}

// A member's id is its client id, a hyphen and a UUID.
std::string client_in(const JournalEntry& entry) {
  constexpr std::size_t kSuffixSize = 37;
  const std::string member = member_in(entry);
  return member.substr(0, member.size() - std::min(member.size(), kSuffixSize));
}

// The group's present commits for the partitions in which records are left to read.
PartitionOffsets commits_before_unread_records(const Evidence& evidence, const GroupEvidence& group,
                                               const PartitionOffsets& assigned) {
  PartitionOffsets found;
  for (const auto& [id, earlier] : assigned) {
    const PartitionStatus* const partition = find_read_partition(evidence.cluster, id);
    const ReplicaView* const leader =
        partition != nullptr ? evidence.leader_view(*partition) : nullptr;
    const Offset committed = group.committed.contains(id) ? group.committed.at(id) : kNoOffset;
    if (leader != nullptr && std::max(committed, leader->log_start) < leader->high_watermark)
      found[id] = committed;
  }
  return found;
}

// The group's commits when that member last got its partitions. Nothing if it left before its
// max.poll.interval.ms could have passed.
std::optional<PartitionOffsets> commits_of_long_stay(const EventSearch& events, EventQuery query,
                                                     const JournalEntry& leave) {
  query.before = leave.id;
  query.kinds = kinds_of<event::MemberJoined>();
  const JournalEntry* const join = events.last(
      query, [&](const JournalEntry& entry) { return member_in(entry) == member_in(leave); });
  query.kinds = kinds_of<event::RebalanceStarted>();
  const JournalEntry* const rebalance = events.last(query);
  query.kinds = kinds_of<event::GroupStable>();
  const JournalEntry* const stable = events.last(query);
  if (join == nullptr || rebalance == nullptr || stable == nullptr || stable->id < join->id)
    return std::nullopt;
  const auto timeout_ms = rebalance->event.what.as<event::RebalanceStarted>()->timeout_ms;
  if (!timeout_ms || leave.time - join->time < Milliseconds{*timeout_ms}) return std::nullopt;
  return parse_offset_list(stable->event.what.as<event::GroupStable>()->committed.value_or(""));
}

}  // namespace

void explain_leaving(const Evidence& evidence, const GroupEvidence& group, Explanation& out) {
  if (!group.has_had_outside_members) return;
  EventQuery leaves{.kinds = kinds_of<event::MemberLeft>(), .group = printable(group.name)};
  const JournalEntry* const latest = evidence.events.last(leaves);
  if (latest == nullptr) return;
  const auto is_same_client = [&](const JournalEntry& entry) {
    return client_in(entry) == client_in(*latest);
  };
  Finding finding{"keeps-leaving"};
  PartitionOffsets unmoved;
  std::int64_t times = 0;
  for (const JournalEntry* leave = latest; leave != nullptr && times < kLeavesCountedMax;
       leave = evidence.events.last(leaves, is_same_client)) {
    const auto commits = commits_of_long_stay(evidence.events, leaves, *leave);
    if (!commits) break;
    PartitionOffsets same =
        times == 0 ? commits_before_unread_records(evidence, group, *commits) : unmoved;
    std::erase_if(same, [&](const auto& commit) {
      return !commits->contains(commit.first) || commits->at(commit.first) != commit.second;
    });
    if (same.empty()) break;
    unmoved = std::move(same);
    if (++times <= 2) finding.chain.emplace(leave->id, leave);
    leaves.before = leave->id;
  }
  if (times < 2) return;
  const bool is_exact = times < kLeavesCountedMax && !evidence.events.complete_since();
  finding.headline = {claim::OfGroup{
      group.name, claim::group::KeepsLeaving{client_in(*latest), times, is_exact,
                                             unmoved.begin()->first, unmoved.begin()->second}}};
  if (const auto reason = latest->event.what.as<event::MemberLeft>()->reason)
    finding.reasons.emplace_back(claim::OfGroup{group.name, claim::group::GaveReason{*reason}});
  finding.reasons.emplace_back(
      claim::Rule{"A consumer leaves by itself if its program does not poll for "
                  "max.poll.interval.ms, and joins again at the next poll. It also leaves when it "
                  "is closed."});
  finding.remedy.advice =
      "If the client's log names the poll interval, raise max.poll.interval.ms, or let the program "
      "do less work between two polls.";
  out.push_back(finding);
}

}  // namespace brokerlab::lab
