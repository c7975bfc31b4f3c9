// The part of a back end that makes, stops and deletes a lab as a whole.
#pragma once
#include <memory>
#include <optional>
#include <string>

#include "brokerd/base/event.h"
#include "brokerd/base/uuid.h"
#include "lab/cluster/backend.h"
#include "lab/cluster/lab_settings.h"

namespace brokerlab::lab {

[[nodiscard]] Uuid random_uuid();  // No seed decides it.

class Lifecycle {
 public:
  virtual ~Lifecycle() = default;

  [[nodiscard]] virtual bool exists() = 0;  // True if there is a lab, up or down.
  [[nodiscard]] virtual const LabSettings& settings() = 0;
  // It changes at each `up`. Empty if there is no lab.
  [[nodiscard]] virtual std::string incarnation() = 0;

  // A back end may keep what it has read of the lab. After `close` it reads the lab again, which
  // another command may have replaced.
  [[nodiscard]] virtual bool is_open() = 0;
  virtual void close() {}

  // The steps of `up`, in order.
  virtual void prepare_for_up(Context& context) = 0;  // Clears away what a killed command has left.
  // Updates the settings that an older release stored.
  virtual void upgrade_settings(Context& /*context*/) {}
  [[nodiscard]] virtual Uuid new_cluster_id();  // For a new lab in KRaft mode.
  // It makes the lab if there is none. Whether other users are served stays as it is, unless given.
  virtual void store_settings(Context& context, const LabSettings& settings,
                              std::optional<bool> serves_other_users) = 0;
  // Call it when no broker is alive. It closes the sessions, lifts the faults and lets the clock
  // run.
  virtual void clear_leftovers(EventId cause) = 0;

  enum class Contents { kNothing, kLab, kHalfDeletedLab };
  // Throws Refused if the folder holds something else.
  [[nodiscard]] virtual Contents contents() = 0;
  // Ends every process and keeps the data. No controller gets to react. It records `event`.
  virtual void shut_down(Context& context, Event event) = 0;
  virtual void purge(Context& context) = 0;  // Ends every process, and deletes the lab.

  // What the folder must be once the lock is taken, since a purge may have come first.
  enum class Needs {
    kLab,      // Otherwise `lock` throws Refused.
    kFolder,   // It is made if it is missing.
    kNothing,  // If there is no folder, nothing is locked and `lock` returns false.
  };

 private:
  friend class LabLock;
  virtual bool lock(Context& /*context*/, Needs /*needs*/) { return true; }
  virtual void unlock() {}
};

// Keeps two commands from starting or clearing away a lab's processes at the same time. Brokers
// never take it, and neither do commands that only look.
class LabLock {
 public:
  using Needs = Lifecycle::Needs;

  // Waits for it, or throws Refused. A context that holds it may take it again.
  explicit LabLock(Context& context, Needs needs = Needs::kLab);
  LabLock(const LabLock&) = delete;
  LabLock& operator=(const LabLock&) = delete;
  ~LabLock();

  [[nodiscard]] bool is_held() const { return is_held_; }

 private:
  Lifecycle& lifecycle_;
  bool is_held_;
};

}  // namespace brokerlab::lab
