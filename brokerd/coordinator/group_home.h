// Everything outside itself that a group can use: a clock, a journal, and the partition that stores
// it.
#pragma once
#include "brokerd/base/event.h"
#include "brokerd/coordinator/group_records.h"
#include "brokerd/seam/clock.h"

namespace brokerlab {

struct GroupConfig {
  Duration initial_rebalance_delay{};
  std::size_t size_max = INT32_MAX;
};

class GroupHome {
 public:
  virtual ~GroupHome() = default;
  [[nodiscard]] virtual Clock& clock() = 0;
  [[nodiscard]] virtual const GroupConfig& config() const = 0;
  [[nodiscard]] virtual Uuid random_uuid() = 0;
  virtual EventId record(Event event) = 0;
  // The group's commit for this partition, or kNoOffset.
  [[nodiscard]] virtual Offset committed(const std::string& group, const TopicPartition& id) = 0;

  // One batch, with acks=all. `done` gets what a producer would, perhaps before this returns and
  // perhaps when the group is gone.
  virtual void store(const std::vector<GroupRecord>& records, std::function<void(Error)> done) = 0;
  // The same for a commit, of which the lab is also told.
  virtual void store_commit(const std::string& /*group*/, const std::vector<GroupRecord>& records,
                            std::function<void(Error)> done) {
    store(records, std::move(done));
  }
  // Writes tombstones, and waits for no replica.
  virtual void erase(const std::vector<std::string>& keys) = 0;
};

// What a member is told when its write has failed. It knows nothing of __consumer_offsets, so the
// error must make it try again or look for its coordinator anew.
[[nodiscard]] inline Error as_coordinator_error(Error of_write) {
  switch (of_write) {
    case Error::kUnknownTopicOrPartition:
    case Error::kNotEnoughReplicas:
    case Error::kNotEnoughReplicasAfterAppend:
      return Error::kCoordinatorNotAvailable;
    case Error::kNotLeaderOrFollower:
    case Error::kKafkaStorageError:
      return Error::kNotCoordinator;
    case Error::kRecordListTooLarge:
      return Error::kMessageTooLarge;
    default:
      return of_write;
  }
}

}  // namespace brokerlab
