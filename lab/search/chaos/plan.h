// Draws rounds of faults from a seed. It never looks at the cluster, so a seed always means the
// same lines, and it keeps track of what it has done, so that none of them should be refused. No
// I/O.
#pragma once
#include <map>
#include <string>
#include <vector>

#include "brokerd/base/ids.h"
#include "lab/search/random_faults.h"

namespace brokerlab::lab {

struct ChaosScope {
  BrokerList brokers;  // Three or more.
  BrokerList spared;   // Their processes are never ended.
  std::vector<TopicPartition> partitions;
  std::vector<std::string> kinds;  // Names of faults. None means all.
  bool unsafe = false;
  bool keeps_ports = false;
  ClusterMode mode = ClusterMode::kZooKeeper;
  BrokerList controllers;  // Those that are not brokers too.
};

struct PlannedFault {
  std::string_view kind;
  std::vector<std::string> lines;  // The fault, a wait, and perhaps the end of an earlier fault.
};

// The faults of a round add up. Then all are lifted, and every broker is started.
struct Round {
  bool after_recovery = true;  // If false, the round begins while the cluster is still catching up.
  std::vector<PlannedFault> faults;
};

[[nodiscard]] std::vector<std::string> chaos_fault_names();

class ChaosPlan {
 public:
  // Throws BadUsage if the scope leaves no fault to draw.
  ChaosPlan(std::uint64_t seed, ChaosScope scope);

  [[nodiscard]] Round next_round();

 private:
  enum class Health { kRunning, kPaused, kDown, kUncertain };
  struct Victims {
    BrokerId a, b;
  };

  [[nodiscard]] std::size_t draw(std::size_t count) { return dice_.below(count); }
  [[nodiscard]] bool may_end(BrokerId broker) const;
  [[nodiscard]] bool fits(const RandomFault& fault, Victims victims, bool recovered) const;
  [[nodiscard]] std::vector<std::pair<const RandomFault*, Victims>> choices(bool recovered) const;
  [[nodiscard]] PlannedFault plan_fault(const RandomFault& fault, Victims victims);
  [[nodiscard]] std::string fill_in(std::string_view line, Victims victims);
  [[nodiscard]] std::string draw_replicas();
  void apply(FaultEffect effect, Victims victims);
  void bring_one_back(std::vector<std::string>& lines);

  sim::Dice dice_;
  ChaosScope scope_;
  BrokerList nodes_;
  std::map<BrokerId, Health> health_;
  bool outage_ = false;
  bool begun_ = false;
};

}  // namespace brokerlab::lab
