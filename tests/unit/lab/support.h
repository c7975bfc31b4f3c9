// What the lab's unit tests share.
#pragma once
#include <cstdlib>
#include <initializer_list>
#include <string>

#include "lab/cluster/files.h"
#include "lab/cluster/snapshot.h"
#include "lab/command/errors.h"

namespace brokerlab::lab {

inline BrokerList ids(std::initializer_list<int> numbers) {
  BrokerList brokers;
  for (const int number : numbers) brokers.push_back(BrokerId{number});
  return brokers;
}

// The message of the `Error` that `action` throws, or "" if it throws nothing.
template <class Error = BadUsage>
std::string complaint(const auto& action) {
  try {
    (void)action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

inline bool mentions(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

struct ScratchFolder {
  ScratchFolder() { path = ::mkdtemp(path.data()); }
  ~ScratchFolder() { remove_tree(path); }
  std::string path = "/tmp/brokerlab-test-XXXXXX";
};

// Brokers 1, 2 and 3 at rest, in racks a, b and a. Broker 3 is the controller, and broker 1 leads
// t-0, whose ten records they all have.
inline Snapshot resting_cluster() {
  const BrokerList all = ids({1, 2, 3});
  const TopicPartition partition{"t", 0};
  Snapshot cluster{.controller = BrokerId{3}};
  cluster.topics["t"].partitions = {{partition, {all}, LeaderAndIsr{BrokerId{1}, {}, all}}};
  for (const BrokerId id : all) {
    const ReplicaView replica{.partition = partition,
                              .role = id == BrokerId{1} ? Role::kLeader : Role::kFollower,
                              .leader_epoch = LeaderEpoch{0},
                              .log_end = Offset{10}};
    cluster.brokers.push_back({.id = id,
                               .rack = id == BrokerId{2} ? "b" : "a",
                               .state = ProcessState::kRunning,
                               .process = ProcessIdentity{},
                               .registered = true,
                               .session = shm::SessionStatus{},
                               .view = BrokerView{.state = BrokerState::kRunning,
                                                  .controller = cluster.controller,
                                                  .live_brokers = all,
                                                  .is_controller = id == cluster.controller,
                                                  .replicas = {replica}}});
  }
  return cluster;
}

}  // namespace brokerlab::lab
