// A client that sends each request itself, one at a time, and so is the same on every back end.
// Like a client library, it sends a request again after an error that may pass. Unlike one, it
// learns from the lab who leads a partition.
#pragma once
#include <set>

#include "lab/cluster/protocol/call.h"

namespace brokerlab::lab {

// The versions of the protocol that both modes serve. In it a producer adds its partitions to a
// transaction itself, and keeps its epoch from one transaction to the next.
inline constexpr std::int16_t kInitProducerVersion = 4;
inline constexpr std::int16_t kTransactionVersion = 3;
inline constexpr std::int16_t kTransactionProduceVersion = 9;

// True if the same request may succeed later.
[[nodiscard]] bool may_pass(Error error);

// Whom a request is for: the leader of a partition, or a coordinator.
struct Addressee {
  enum class Role { kLeader, kGroupCoordinator, kTransactionCoordinator };
  Role role = Role::kLeader;
  std::string name;  // Of the topic, the group or the transactional id.
  std::int32_t partition = 0;

  [[nodiscard]] static Addressee leader(const TopicPartition& id) {
    return {Role::kLeader, id.topic, id.index};
  }
  [[nodiscard]] static Addressee of_group(std::string group) {
    return {Role::kGroupCoordinator, std::move(group)};
  }
  [[nodiscard]] static Addressee of_transaction(std::string id) {
    return {Role::kTransactionCoordinator, std::move(id)};
  }
};

// A request has failed for good. `error` is REQUEST_TIMED_OUT if the client has given up.
struct RequestFailed : Refused {
  RequestFailed(const std::string& message, std::vector<std::string> names, Error cause)
      : Refused(message, std::move(names)), error(cause) {}
  Error error;
};

class DirectClient {
 public:
  using Attempt = std::function<Error(const BrokerStatus&, const CallOptions&)>;

  DirectClient(Context& context, Duration timeout) : context_(context), timeout_(timeout) {}

  // Repeats `attempt` until it returns no error, for up to the timeout. `what` completes "Could
  // not ...". Throws RequestFailed.
  void ask(const Addressee& addressee, const std::string& what, const Attempt& attempt);

  [[nodiscard]] Context& context() const { return context_; }

 private:
  [[nodiscard]] Error try_once(const Addressee& addressee, const Attempt& attempt, Duration left,
                               ClientError& met);

  Context& context_;
  Duration timeout_;
};

// The first error of any partition in an answer.
template <class Topics>
[[nodiscard]] Error first_error(const Topics& topics) {
  for (const auto& topic : topics) {
    for (const auto& partition : topic.partitions) {
      // The partitions that were not tried only point to the one that has a real error.
      if (partition.error != Error::kNone && partition.error != Error::kOperationNotAttempted)
        return partition.error;
    }
  }
  return Error::kNone;
}

}  // namespace brokerlab::lab
