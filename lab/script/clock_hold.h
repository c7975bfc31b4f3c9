// Changes to the lab clock that last for a scope. Both do nothing where there is no lab.
#pragma once
#include <memory>
#include <optional>
#include <string>

#include "lab/cluster/context.h"
#include "lab/command/types.h"

namespace brokerlab::lab {

// Freezes the clock while somebody talks or thinks. A clock that was frozen before stays so.
class ClockHold {
 public:
  explicit ClockHold(const Context& context);
  ClockHold(const ClockHold&) = delete;
  ClockHold& operator=(const ClockHold&) = delete;
  ~ClockHold();

 private:
  std::shared_ptr<Backend> backend_;
  bool was_frozen_ = false;
};

// Speeds the clock up during a wait that nobody watches, as far as a busy machine can follow.
class ClockSpeedUp {
 public:
  explicit ClockSpeedUp(const Context& context);
  ClockSpeedUp(const ClockSpeedUp&) = delete;
  ClockSpeedUp& operator=(const ClockSpeedUp&) = delete;
  ~ClockSpeedUp();

 private:
  std::shared_ptr<Backend> backend_;
  std::optional<double> speed_before_;
};

}  // namespace brokerlab::lab
