#include <fmt/core.h>

#include <algorithm>

#include "lab/explain/audit/report.h"
#include "lab/explain/why/findings.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kLossesExplainedMax = 4;

struct Loss {
  std::vector<RecordId> records;
  const Write* first = nullptr;
};

const JournalEntry* first_after(const Inquiry& inquiry, Instant time, const Inquiry::Test& test) {
  const auto found = std::ranges::find_if(inquiry.timeline, [&](const JournalEntry& entry) {
    return entry.time >= time && test(entry);
  });
  return found == inquiry.timeline.end() ? nullptr : &*found;
}

Finding explain_loss(const Inquiry& inquiry, const Audit& audit, const TopicPartition& id,
                     const Loss& loss) {
  const Write& write = *loss.first;
  const BrokerId taker{write.broker};
  const std::int16_t acks = audit.ledger.at(loss.records[0].run).header.acks;
  Finding finding{"lost",
                  fmt::format("{} lost {}: {}. Broker {} had taken {} with acks={}.", to_string(id),
                              counted(std::ssize(loss.records), "acknowledged record"),
                              name_records(audit.ledger, loss.records), taker,
                              loss.records.size() == 1 ? "it" : "them",
                              acks < 0 ? "all" : std::to_string(acks))};
  // The latest leader to begin without them. A zombie takes writes after it has been replaced.
  const JournalEntry* const heir = inquiry.last([&](const JournalEntry& entry) {
    return entry.event.kind == "became-leader" && entry.event.partition == id &&
           (write.offset == kNoOffset ? subject_of(entry) != taker
                                      : number_of(entry.event, "log_end") <= raw(write.offset));
  });
  const JournalEntry* const erasure = first_after(inquiry, write.sent_at, [&](const auto& entry) {
    return (entry.event.kind == "wipe" || entry.event.kind == "powercut") && heir != nullptr &&
           entry.id < heir->id && subject_of(entry) == subject_of(*heir);
  });
  const JournalEntry* const cut = first_after(inquiry, write.sent_at, [&](const auto& entry) {
    return entry.event.kind == "log-truncated" && entry.event.partition == id &&
           number_of(entry.event, "to") <= raw(write.offset) &&
           number_of(entry.event, "from") > raw(write.offset);
  });
  finding.chain = merged(inquiry.chain_to(heir), inquiry.chain_to(erasure));
  if (cut != nullptr) finding.chain = merged(finding.chain, {*cut});
  const bool unclean = std::ranges::any_of(finding.chain, [](const JournalEntry& entry) {
    return fact_of<std::string>(entry.event, "strategy") == "unclean";
  });
  if (erasure != nullptr) {
    finding.reason = erasure->event.kind == "wipe"
                         ? "The controller knows who is in the ISR, and not what is on their disks."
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
        " Broker {} still has it all, and will cut it off when it next follows.", taker);
  }
  return finding;
}

Finding explain_duplicates(const Inquiry& inquiry, const Audit& audit, const TopicPartition& id,
                           const std::vector<RecordId>& records) {
  const Write& write = write_of(audit, records[0]);
  const JournalEntry* const upset = first_after(inquiry, write.sent_at, [&](const auto& entry) {
    return entry.time <= write.settled_at &&
           (entry.event.kind == "trap-sprung" ||
            (entry.event.partition == id && changes_record(entry.event)));
  });
  Finding finding{
      "duplicated",
      fmt::format("{} holds {} more than once: {}.", to_string(id),
                  counted(std::ssize(records), "record"), name_records(audit.ledger, records)),
      inquiry.chain_to(upset),
      "The first try was stored, but no acknowledgement reached the producer, which sent it "
      "again."};
  if (!audit.ledger.at(records[0].run).header.idempotent) {
    finding.remedy = "Turn idempotence on (enable.idempotence), and the leader recognises a retry.";
  } else if (was_renumbered(audit, records[0])) {
    finding.reason += " It had begun a new producer epoch, so the leader could not know the retry.";
    finding.remedy = "Give each record an id, and let readers skip one that they have seen.";
  }
  return finding;
}

}  // namespace

void explain_records(const Inquiry& inquiry, const PartitionStatus& partition, Explanation& out) {
  const TopicPartition& id = partition.partition;
  const Audit audit = take_audit(inquiry.context, id.topic);
  std::vector<Loss> losses;  // Each is a row of offsets at one broker.
  const Write* before = nullptr;
  for (const RecordId& record : audit.findings.lost) {
    const Write& write = write_of(audit, record);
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
    out.insert(out.begin(), explain_loss(inquiry, audit, id, losses[i]));
  }
  std::size_t doubts = 0;
  for (const TapNote& note : audit.outside_doubts) {
    if (note.partition != id.index || ++doubts > kLossesExplainedMax) continue;
    out.insert(out.begin(), {"maybe-lost", tell_outside_doubt(id.topic, note)});
  }
  std::vector<RecordId> twice = audit.findings.duplicated;
  std::erase_if(twice,
                [&](const RecordId& each) { return write_of(audit, each).partition != id.index; });
  if (!twice.empty()) out.push_back(explain_duplicates(inquiry, audit, id, twice));
}

}  // namespace brokerlab::lab
