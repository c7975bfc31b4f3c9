// Changes to the lab clock that last for a scope. They do nothing where there is no lab.
#pragma once
#include <memory>
#include <optional>
#include <string>

#include "lab/cluster/context.h"
#include "lab/command/types.h"

namespace brokerlab::lab {

[[nodiscard]] bool is_clock_frozen(const Context& context);

// Freezes the clock while somebody talks or thinks. Afterwards it runs, unless it `stays_frozen`.
class ClockHold {
 public:
  ClockHold(const Context& context, bool stays_frozen);
  ClockHold(const ClockHold&) = delete;
  ClockHold& operator=(const ClockHold&) = delete;
  ~ClockHold();

 private:
  std::shared_ptr<Backend> backend_;
  bool stays_frozen_;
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
