#include <fmt/core.h>

#include <algorithm>

#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/replica.h"
#include "lab/explain/audit/report.h"
#include "lab/explain/why/findings.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kLossesExplainedMax = 4;

struct Loss {
  std::vector<RecordId> records;
  const LedgerWrite* first = nullptr;
};

const JournalEntry* first_after(const Evidence& evidence, Instant time,
                                const Evidence::Test& test) {
  const auto found = std::ranges::find_if(evidence.timeline, [&](const JournalEntry& entry) {
    return entry.time >= time && test(entry);
  });
  return found == evidence.timeline.end() ? nullptr : &*found;
}

Finding explain_loss(const Evidence& evidence, const Audit& audit, const TopicPartition& id,
                     const Loss& loss) {
  const LedgerWrite& write = *loss.first;
  const BrokerId old_leader{write.broker};
  const std::int16_t acks = audit.ledger.at(loss.records[0].run).header.acks;
  Finding finding{
      "lost", fmt::format("{} lost {}: {}. Broker {} had accepted {} with acks={}.", to_string(id),
                          counted(std::ssize(loss.records), "acknowledged record"),
                          name_records(audit.ledger, loss.records), old_leader,
                          loss.records.size() == 1 ? "it" : "them",
                          acks < 0 ? "all" : std::to_string(acks))};
  // The latest leader to begin without them. A zombie takes writes after it has been replaced.
  const JournalEntry* const successor = evidence.last([&](const JournalEntry& entry) {
    const auto leads = entry.event.what.as<event::BecameLeader>();
    return leads && entry.event.partition == id &&
           (write.offset == kNoOffset ? subject_of(entry) != old_leader
                                      : leads->log_end <= write.offset);
  });
  const JournalEntry* const erasure =
      first_after(evidence, write.sent_at, [&](const JournalEntry& entry) {
        return entry.event.what.is<event::Wipe, event::Powercut>() && successor != nullptr &&
               entry.id < successor->id && subject_of(entry) == subject_of(*successor);
      });
  const JournalEntry* const cut =
      first_after(evidence, write.sent_at, [&](const JournalEntry& entry) {
        const auto truncation = entry.event.what.as<event::LogTruncated>();
        return truncation && entry.event.partition == id && truncation->to <= write.offset &&
               truncation->from > write.offset;
      });
  finding.chain = merged(evidence.chain_to(successor), evidence.chain_to(erasure));
  if (cut != nullptr) finding.chain = merged(finding.chain, {*cut});
  const bool unclean = std::ranges::any_of(finding.chain, [](const JournalEntry& entry) {
    const auto election = entry.event.what.as<event::LeaderElected>();
    return election && election->strategy == event::ElectionStrategy::kUnclean;
  });
  if (erasure != nullptr) {
    finding.reason =
        erasure->event.what.is<event::Wipe>()
            ? "The controller knows which brokers are in the ISR, but not what is on their disks."
            : "An acknowledged record is in the page cache, and not yet on disk "
              "(flush.messages).";
  } else if (unclean) {
    finding.reason = "The new leader was not in the ISR, and never had them.";
  } else if (acks >= 0) {
    finding.reason = "Such a write does not wait for the followers, and was never committed.";
    finding.remedy = "Write with acks=all.";
  }
  if (cut == nullptr && erasure == nullptr && acks != 0) {
    finding.reason += fmt::format(
        " Broker {} still has the records, and will remove them when it next becomes a follower.",
        old_leader);
  }
  return finding;
}

Finding explain_duplicates(const Evidence& evidence, const Audit& audit, const TopicPartition& id,
                           const std::vector<RecordId>& records) {
  const LedgerWrite& write = write_of(audit, records[0]);
  const JournalEntry* const disturbance =
      first_after(evidence, write.sent_at, [&](const JournalEntry& entry) {
        return entry.time <= write.settled_at &&
               (entry.event.what.is<event::TrapSprung>() ||
                (entry.event.partition == id && entry.event.what.shared<event::PartitionChange>()));
      });
  Finding finding{
      "duplicated",
      fmt::format("{} holds {} more than once: {}.", to_string(id),
                  counted(std::ssize(records), "record"), name_records(audit.ledger, records)),
      evidence.chain_to(disturbance),
      "The first try was stored, but no acknowledgement reached the producer, which sent it "
      "again."};
  if (!audit.ledger.at(records[0].run).header.idempotent) {
    finding.remedy = "Turn idempotence on (enable.idempotence), and the leader recognises a retry.";
  } else if (was_renumbered(audit, records[0])) {
    finding.reason +=
        " It had begun a new producer epoch, so the leader could not recognise the retry.";
    finding.remedy = "Give each record an id, and let readers skip one that they have seen.";
  }
  return finding;
}

}  // namespace

void explain_records(const Evidence& evidence, const PartitionStatus& partition, Explanation& out) {
  const TopicPartition& id = partition.partition;
  const Audit audit = take_audit(evidence.context, id.topic);
  std::vector<Loss> losses;  // Each is a range of offsets at one broker.
  const LedgerWrite* before = nullptr;
  for (const RecordId& record : audit.findings.lost) {
    const LedgerWrite& write = write_of(audit, record);
    if (write.partition != id.index) continue;
    if (before == nullptr || write.broker != before->broker ||
        (write.offset != kNoOffset && write.offset != before->offset + 1)) {
      losses.push_back({{}, &write});
    }
    losses.back().records.push_back(record);
    before = &write;
  }
  const std::size_t skipped = losses.size() - std::min(losses.size(), kLossesExplainedMax);
  for (std::size_t i = skipped; i < losses.size(); ++i) {
    out.insert(out.begin(), explain_loss(evidence, audit, id, losses[i]));
  }
  std::size_t doubts = 0;
  for (const TapNote& note : audit.outside_doubts) {
    if (note.partition != id.index || ++doubts > kLossesExplainedMax) continue;
    out.insert(out.begin(), {"maybe-lost", describe_outside_doubt(id.topic, note)});
  }
  std::vector<RecordId> twice = audit.findings.duplicated;
  std::erase_if(twice,
                [&](const RecordId& each) { return write_of(audit, each).partition != id.index; });
  if (!twice.empty()) out.push_back(explain_duplicates(evidence, audit, id, twice));
}

}  // namespace brokerlab::lab
