// Everything outside itself that broker logic can use. brokerd/io implements it on libuv, and
// lab/sim in memory from a seed. There is no way here to see another broker's process, or the lab's
// faults.
#pragma once
#include <string>

#include "brokerd/base/event.h"
#include "brokerd/base/uuid.h"
#include "brokerd/seam/clock.h"
#include "brokerd/seam/disk.h"
#include "brokerd/seam/network.h"
#include "brokerd/seam/registry_client.h"
#include "brokerd/seam/tap.h"

namespace brokerlab {

class Random {
 public:
  virtual ~Random() = default;
  [[nodiscard]] virtual std::uint64_t next() = 0;

  [[nodiscard]] std::size_t below(std::size_t limit) { return next() % limit; }
  [[nodiscard]] Uuid uuid() {
    Uuid id;
    for (std::uint8_t& byte : id.bytes) byte = static_cast<std::uint8_t>(next());
    id.bytes[0] &= 0x7f;  // Otherwise its text could begin with a dash, and look like an option.
    return id;
  }
};

class Journal {
 public:
  virtual ~Journal() = default;
  virtual EventId record(Event event) = 0;
  // For the broker's own log: something is wrong, but no state has changed.
  virtual void warn(const std::string& text) = 0;

  // The lab answers these two, and only the contents of events may depend on the answers.
  // What the lab has done that keeps the requests of one node from being answered by another.
  [[nodiscard]] virtual EventId cause_of_silence(BrokerId /*from*/, BrokerId /*to*/) {
    return EventId::kNone;
  }
  // Every controller learns that a decision has been committed, and learns it again after each
  // start. This returns true only if no process has asked with this decision or a later one.
  [[nodiscard]] virtual bool is_first_to_report(EventId /*decision*/) { return true; }
};

class Process {
 public:
  virtual ~Process() = default;
  // Both end the process, so a call to either is the last thing that its task does.
  virtual void exit(const std::string& failure) = 0;  // `failure` is empty for a clean stop.
  // For a failed disk. It records the event itself: only the lab knows if it broke that disk.
  virtual void halt(const std::string& failure) = 0;
};

struct Platform {
  Clock& clock;
  Network& network;
  Disk& disk;
  RegistryClient& registry;
  Random& random;
  Journal& journal;
  Tap& tap;
  Process& process;
};

}  // namespace brokerlab
