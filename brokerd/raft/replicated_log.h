// The log that the quorum replicates, as its users see it. To Raft a record is only bytes.
// Kafka: RaftClient.
#pragma once
#include <string>
#include <vector>

#include "brokerd/base/event.h"

namespace brokerlab::raft {

// Records that were appended together. They are committed together, or not at all.
struct Batch {
  Offset base{0};
  Offset end{0};
  std::vector<std::string> values;  // It is empty if the batch is one of Raft's own.
};

// The state of the log's users, after all the records below `end`.
struct Snapshot {
  Offset end{0};
  std::vector<std::string> values;
};

// No function is called from inside a call to the log. A leader's listeners are told of a commit
// before any other node is.
class LogListener {
 public:
  virtual ~LogListener() = default;

  // Each committed batch comes once, in order, except for those that a snapshot stands for.
  virtual void on_commit(const Batch& /*batch*/) {}
  virtual void on_snapshot(const Snapshot& /*snapshot*/) {}
  virtual void on_commits_end() {}  // It follows each run of calls to the two functions above.

  // `leader` is kNoBroker if none is known, and for a leader that has resigned. A node is told that
  // it leads only after it has been given every batch of the earlier epochs.
  virtual void on_leader_change(BrokerId /*leader*/, ControllerEpoch /*epoch*/, EventId /*cause*/) {
  }
};

class ReplicatedLog {
 public:
  virtual ~ReplicatedLog() = default;

  virtual void add_listener(LogListener& listener) = 0;  // Call it before the log starts.
  [[nodiscard]] virtual BrokerId leader() const = 0;     // As this node believes, or kNoBroker.
  [[nodiscard]] virtual Offset end() const = 0;

  // Appends one batch at end(). Only a node that has been told that it leads may call it.
  virtual void append(const std::vector<std::string>& values) = 0;

  // A snapshot is due when enough has been committed since the last one. `end` must be the end of
  // a committed batch.
  [[nodiscard]] virtual bool is_snapshot_due() const = 0;
  virtual void write_snapshot(const Snapshot& snapshot) = 0;
};

}  // namespace brokerlab::raft
