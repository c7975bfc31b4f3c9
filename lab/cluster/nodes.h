// The part of a back end that starts brokers, signals them, and gives them faults.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "brokerd/base/event.h"
#include "lab/cluster/backend.h"

namespace brokerlab::lab {

inline constexpr std::int32_t kAnyNewPort = 0;

struct BrokerPlan {
  BrokerId id = kNoBroker;
  std::optional<std::int32_t> port;  // Without one, it keeps its port if it can.
  Properties changes;  // Changes to the settings that it has, or that a new broker gets.
  std::vector<std::string> removed_keys;  // These settings go back to their defaults.
};

// Starts the brokers of one command. It holds their ports until they listen.
class BrokerStarter {
 public:
  virtual ~BrokerStarter() = default;

  // Stores the settings of all brokers first, so that an `up` that is cut short does not leave a
  // smaller lab.
  virtual void configure_all(const std::vector<BrokerPlan>& /*plans*/) {}
  virtual void start(const BrokerPlan& plan, Event event) = 0;  // It records `event`.

  enum class Progress {
    kUnknown,  // The snapshot may still show the broker's previous process.
    kStarted,
    kExited,
  };
  [[nodiscard]] virtual Progress progress(const BrokerStatus& broker) = 0;
};

enum class Signal { kShutDown, kPause, kResume };

class Nodes {
 public:
  virtual ~Nodes() = default;

  // The brokers that ctl can start, in order of id.
  [[nodiscard]] virtual BrokerList configured() = 0;
  [[nodiscard]] virtual std::unique_ptr<BrokerStarter> starter(Context& context) = 0;
  [[nodiscard]] virtual std::int64_t start_count(BrokerId broker) = 0;
  // A sentence on why a stopped broker gave up, if it did.
  [[nodiscard]] virtual std::optional<std::string> fatal_message(BrokerId broker) = 0;

  // These two are for a broker that had a process in the snapshot.
  virtual void signal(const BrokerStatus& broker, Signal signal, EventId cause) = 0;
  [[nodiscard]] virtual ProcessState present_state(const BrokerStatus& broker) = 0;
  // Kills them all at once, and returns when they are gone. It calls `announce` before each.
  virtual void kill(const Snapshot& cluster, const BrokerList& brokers,
                    const std::function<void(BrokerId)>& announce) = 0;
  // Notes what is about to silence its session, or, with kNone, that nothing silences it any more.
  // The session's expiry will name that event as its cause.
  virtual void blame(const BrokerStatus& /*broker*/, EventId /*cause*/) {}

  // False if the table would overflow.
  [[nodiscard]] virtual bool change_faults(const std::function<void(shm::FaultTable&)>& change) = 0;
  virtual void lift_other_faults(BrokerId /*broker*/) {}  // The faults that are not in the table.

  // These three are for brokers that are stopped.
  virtual void wipe(BrokerId broker) = 0;
  virtual void swap(BrokerId one, BrokerId other) = 0;
  // Returns how many bytes of records were lost.
  virtual std::int64_t lose_unsynced_data(const BrokerStatus& broker) = 0;

  // The lab's own brokers have reacted to a change before the next command begins. A back end with
  // slower ones waits for them here.
  virtual void await_reactions(Context& /*context*/) {}
};

}  // namespace brokerlab::lab
