// Works out the commands that end a trouble. The caller says what must work again, and this lifts
// all that is in the way of it, so that the user is not sent from one obstacle to the next.
#pragma once
#include <set>

#include "lab/explain/why/finding.h"
#include "lab/explain/why/obstacles.h"

namespace brokerlab::lab {

class Repair {
 public:
  explicit Repair(const Evidence& evidence) : evidence_(evidence), now_(evidence) {}

  // Each of these says what must hold afterwards.
  Repair& lifts(const Obstacles& obstacles);
  Repair& has_controller();            // In KRaft mode, a controller can commit.
  Repair& registers(BrokerId broker);  // It runs, has a session, and is in touch with a controller.
  Repair& leads(const PartitionStatus& partition);  // It has a leader that knows its role.
  Repair& joins_isr(const PartitionStatus& partition, BrokerId follower);
  Repair& restarts(BrokerId broker);  // It is given all its roles afresh.

  [[nodiscard]] Remedy remedy(std::string advice = "") const;

 private:
  void expect_other_roles();
  void elects_eligible(const PartitionStatus& partition);
  [[nodiscard]] bool passes_over_wiped_leader(const PartitionStatus& partition);
  [[nodiscard]] BrokerList starting_order() const;
  void takes_role(const PartitionStatus& partition, BrokerId broker);

  const Evidence& evidence_;
  ObstacleFinder now_;
  bool heals_ = false;
  std::set<BrokerId> paused_;
  std::set<BrokerId> down_;
  std::set<BrokerId> restarted_;
  BrokerId held_back_ = kNoBroker;  // It must be down until the last command starts it.
  std::vector<std::string> last_commands_;
  std::set<std::string> chores_;  // What no command can do, each in a sentence.
};

// The brokers of which one must return before an offline partition can have a leader.
[[nodiscard]] BrokerList awaited_leaders(const PartitionStatus& partition);
// The wipe, or else the power cut, that the last known leader has had since it led. It may be null.
[[nodiscard]] const JournalEntry* erasure_of_last_leader(const Evidence& evidence,
                                                         const PartitionStatus& partition);

// The leader has had a proposal refused, and so makes no other in this leader epoch. Null if it has
// not.
[[nodiscard]] const JournalEntry* refused_proposal(const Evidence& evidence,
                                                   const PartitionStatus& partition);
// It has not taken its role in the recorded leader epoch.
[[nodiscard]] bool has_missed_epoch(const Evidence& evidence, const PartitionStatus& partition,
                                    BrokerId broker);
// The controller works, and holds no request for that broker. So waiting will tell the broker
// nothing new. That cannot happen in KRaft mode, where a broker replays the whole metadata log.
[[nodiscard]] bool is_told_all(const Evidence& evidence, BrokerId broker);

// It was away when its replica was taken from it, and so kept a folder that belongs to a topic that
// has since been deleted and made again.
[[nodiscard]] bool has_old_folder(const Evidence& evidence, const TopicPartition& id,
                                  BrokerId broker);

}  // namespace brokerlab::lab
