// Reads a node's copy of the log from outside that node, and changes nothing. The node may be
// running, and it may be Kafka's.
#pragma once
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "brokerd/raft/log_format.h"

namespace brokerlab::raft {

// The files in kLogFolder.
struct LogFiles {
  std::vector<std::string> names;
  // Up to `size_max` bytes from `position` on. It gives none if the file has gone.
  std::function<std::string(const std::string& name, std::int64_t position, std::int64_t size_max)>
      read;
};

// Where a reader has got to. A new one stands before everything.
struct LogCursor {
  Offset end{0};  // The end of the last batch or snapshot that was read.
  // The rest finds that batch again, and reveals whether it has been cut off since.
  std::string segment;
  std::int64_t position = 0;
  std::string last_header;
};

struct LogNews {
  // All that was read before is void: this is the first call, or the log was cut, trimmed or wiped.
  bool starts_over = false;
  std::optional<Snapshot> snapshot;  // Only with `starts_over`. The batches follow it.
  std::vector<StoredBatch> batches;  // The last ones may not be committed.
};

// A reader that starts over takes the newest snapshot, which is quickest. With `wants_history` it
// takes as many batches as the folder has, and a snapshot only for what is older.
[[nodiscard]] LogNews read_log(const LogFiles& files, LogCursor& cursor,
                               bool wants_history = false);

}  // namespace brokerlab::raft
