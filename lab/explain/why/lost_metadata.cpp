// Committed metadata that the controllers have lost. Raft cannot cause that, but an erased disk
// can.
#include <algorithm>

#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/quorum.h"
#include "lab/explain/why/findings.h"

namespace brokerlab::lab {
namespace {

// For each voter's last erasure before that event, the first election in which the voter then took
// part. The journals do not show at which of these the records were lost, so each is named.
void trace_votes_after_erasure(const Evidence& evidence, Finding& finding, EventId after,
                               std::optional<EventId> before) {
  using namespace event;
  for (const BrokerId voter : evidence.cluster.voters()) {
    const JournalEntry* const erasure = evidence.events.last(
        {.kinds = kinds_of<Wipe, Swap>(), .subject = voter, .after = after, .before = before});
    if (erasure == nullptr) continue;
    const auto is_its_vote = [&](const JournalEntry* vote) {
      return subject_of(*vote) == voter && vote->event.what.is<VoteGranted>();
    };
    const JournalEntry* const election = evidence.events.first(
        {.kinds = kinds_of<ControllerElected>(), .after = erasure->id, .before = before},
        [&](const JournalEntry& entry) {
          return subject_of(entry) == voter ||
                 std::ranges::any_of(votes_of(evidence, entry), is_its_vote);
        });
    if (election == nullptr) continue;
    trace(evidence, finding, erasure);
    finding.chain.emplace(election->id, election);
    for (const JournalEntry* const vote : votes_of(evidence, *election))
      finding.chain.emplace(vote->id, vote);
    finding.reasons.emplace_back(claim::VotedAfterErasure{
        voter, election->event.what.as<ControllerElected>()->controller_epoch});
  }
  if (finding.reasons.empty()) trace(evidence, finding, nullptr);
  finding.reasons.emplace_back(
      claim::Rule{"A committed record is safe because every majority has a voter that holds it, "
                  "and that voter refuses a candidate that lacks it. A voter with an empty log "
                  "votes for anybody."});
  finding.remedy = {.advice =
                        "After a controller has lost its disk, start it only while another "
                        "controller is active.",
                    .is_final = true};
}

bool is_exit_for_lost_metadata(const Evidence& evidence, const JournalEntry& entry) {
  const JournalEntry* const cause = evidence.events.find(entry.event.cause);
  return cause != nullptr && cause->event.what.is<event::ControllerFound>();
}

}  // namespace

void explain_lost_metadata(const Evidence& evidence, Explanation& out) {
  using namespace event;
  const JournalEntry* const exit = evidence.events.last(
      {kinds_of<BrokerHalted, StartRefused>()},
      [&](const JournalEntry& entry) { return is_exit_for_lost_metadata(evidence, entry); });
  if (exit == nullptr) return;
  Finding& finding = out.emplace_back(Finding{"metadata-lost", {claim::MetadataLost{}}});
  trace_votes_after_erasure(evidence, finding, EventId::kNone, exit->id);
  finding.chain.emplace(exit->id, exit);
  finding.reasons.emplace_back(
      claim::Rule{"A decision that the events show before that election may have been undone."});
}

std::optional<Finding> explain_forgotten_topic(const Evidence& evidence, const std::string& topic) {
  if (!evidence.cluster.is_kraft() || evidence.cluster.topics.contains(topic)) return std::nullopt;
  // Such an event is recorded only when its decision has been committed.
  const JournalEntry* const creation =
      evidence.events.first(evidence.about({topic, 0}, kinds_of<event::LeaderElected>()));
  // The topic may have been created after the snapshot was taken.
  if (creation == nullptr || evidence.events.first({.kinds = kinds_of<event::ControllerElected>(),
                                                    .after = creation->id}) == nullptr)
    return std::nullopt;
  Finding finding{"metadata-lost", {claim::TopicForgotten{topic}, claim::MetadataLost{}}};
  finding.chain.emplace(creation->id, creation);
  trace_votes_after_erasure(evidence, finding, creation->id, std::nullopt);
  // With no erasure, the journals have rather lost the event of a deletion.
  if (!finding.origins.empty()) return std::nullopt;
  finding.reasons.emplace_back(
      claim::Rule{"A broker that starts keeps the folders of such a topic, with -stray at the end "
                  "of the name."});
  return finding;
}

}  // namespace brokerlab::lab
