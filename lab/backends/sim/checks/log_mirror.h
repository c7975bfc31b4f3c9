// The records that a drive really holds of one partition, whatever its broker believes. It follows
// appends one by one, so that a check after every step is cheap.
#pragma once
#include <vector>

#include "brokerd/log/records.h"
#include "lab/backends/sim/disk.h"
#include "lab/cluster/ledger_format.h"

namespace brokerlab::sim {

struct StoredRecord {
  std::size_t fingerprint = 0;  // A hash of its contents and its leader epoch.
  std::size_t key = 0;          // 0 if it has none.
  std::int64_t producer_id = kNoProducerId;
  lab::RecordId id;  // Its run is 0 unless the lab's clients wrote it.
  // Compaction removes aborted records and old markers, even if no later record has their key.
  bool is_transactional = false;
};

// The records of one log, by offset. Some offsets may have none.
class StoredRecords {
 public:
  [[nodiscard]] const StoredRecord* at(Offset offset) const;
  void put(Offset offset, const StoredRecord& record);
  void extend_to(Offset offset);  // Compaction can leave a hole at the very end.
  [[nodiscard]] Offset end() const { return Offset{std::ssize(records_)}; }
  // Whether it has the record that `other` has there. A record that retention or compaction may
  // have removed counts as kept.
  [[nodiscard]] bool keeps(Offset offset, const StoredRecords& other) const;

  Offset start{0};  // The base offset of the first segment.

 private:
  [[nodiscard]] bool has_later(Offset offset, std::size_t key) const;

  std::vector<StoredRecord> records_;
};

class LogMirror {
 public:
  LogMirror(const Drive& drive, const TopicPartition& partition)
      : drive_(drive), folder_(to_string(partition) + '/') {}

  void note_change(std::string_view appended);
  [[nodiscard]] const StoredRecords& records();
  // Whether anything but appending has happened since the last call.
  [[nodiscard]] bool take_rewritten() { return std::exchange(rewritten_, false); }

 private:
  bool add(std::string_view batches);

  const Drive& drive_;
  std::string folder_;
  StoredRecords records_;
  bool outdated_ = true;
  bool rewritten_ = false;
};

}  // namespace brokerlab::sim
