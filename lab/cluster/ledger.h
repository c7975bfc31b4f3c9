// The ledger: what the lab's own clients sent to a topic, what they were told, and what they read.
#pragma once
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "brokerd/base/uuid.h"
#include "lab/cluster/files.h"
#include "lab/cluster/ledger_format.h"

namespace brokerlab::lab {

// By the topic's id, so that a topic which is deleted and made again starts afresh.
[[nodiscard]] std::string ledger_folder(const std::string& lab_folder, const Uuid& topic);

// One run. Its file is locked for as long as this lives, which tells a reader that answers to its
// writes may still come.
class LedgerWriter {
 public:
  LedgerWriter(const std::string& folder, const RunHeader& header);

  // Flush before the record leaves, so that none is ever in a log and not in the ledger.
  [[nodiscard]] RecordId sent(Instant now, std::int32_t partition, std::string_view value);
  void acked(Instant now, std::int64_t index, BrokerId broker, Offset offset);
  void failed(Instant now, std::int64_t index, Error error);
  void read(Instant now, std::int32_t partition, Offset offset, std::optional<RecordId> id);
  // The writes that follow belong to that transaction. `serial` counts the transactions of one
  // producer id and epoch, so several runs can write in the same one.
  void transaction(Instant now, std::int64_t producer_id, std::int16_t epoch, std::int64_t serial);
  // The same, for a transaction in which only this run writes.
  void own_transaction(Instant now);
  void flush();

 private:
  std::string path_;
  Descriptor file_;
  LedgerPosition position_;
  std::string unwritten_;
};

enum class Fate : std::uint8_t { kPending, kAcked, kFailed };

// There are millions of these after a night of load, so the struct is kept small.
struct LedgerWrite {
  Instant sent_at;
  Instant settled_at;  // Only valid if the write is no longer pending.
  Offset offset = kNoOffset;
  std::int32_t partition = 0;
  Error error = Error::kNone;  // It is also kNone if the producer ended without an answer.
  std::uint8_t broker = 0;     // The broker that acknowledged it.
  Fate fate = Fate::kPending;
};
static_assert(sizeof(LedgerWrite) == 32);

struct LedgerRun {
  RunHeader header;
  bool open = false;  // Its process is still at work. Only then can a write be pending.
  std::deque<LedgerWrite> writes;
  std::vector<std::string> labels;  // One for each write, unless values are numbered.
  std::map<std::int64_t, std::string> transactions;  // Their names, by their first write.

  // For a long value, only its beginning.
  [[nodiscard]] std::string value(std::int64_t index) const;
  // The name of the transaction that this write is in, or null.
  [[nodiscard]] const std::string* transaction_of(std::int64_t index) const;
};

using Ledger = std::map<std::int64_t, LedgerRun>;  // By the run's number.

// A damaged file throws std::runtime_error, with its path.
[[nodiscard]] Ledger read_ledger(const std::string& folder);
void for_each_entry(const std::string& folder,
                    const std::function<void(const RunHeader&, const LedgerEntry&)>& visit);

// Numbered values continue from one run to the next, so that a value names its record.
[[nodiscard]] std::int64_t next_value_number(const std::string& folder);

}  // namespace brokerlab::lab
