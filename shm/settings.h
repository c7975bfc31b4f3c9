// The clock's settings and the fault table, published together as whole copies.
//
// A change writes a new file and swaps its serial number into the hub. No buffer is ever written
// twice, so a writer that wakes late can only lose its swap.
#pragma once
#include <cstdint>
#include <functional>

#include "shm/faults.h"
#include "shm/hub.h"
#include "shm/lab_time.h"

namespace brokerlab::shm {

struct Settings {
  double speed = 1;
  bool frozen = false;
  Instant not_before;  // Where a step has taken the clock.
  FaultTable table;
};

struct ClockReading {
  Duration monotonic{};
  Instant lab;
  Instant session;
};

// One thread's view of the settings.
class SettingsView {
 public:
  static void create_first(const Hub& hub);
  explicit SettingsView(Hub hub) : hub_(std::move(hub)) {}

  [[nodiscard]] const Settings& current();
  [[nodiscard]] ClockReading read_clock();
  // `edit` runs again if another writer published a change first. If it returns false, nothing
  // changes.
  bool change(const std::function<bool(Settings&)>& edit);

 private:
  void load();

  Hub hub_;
  std::uint64_t serial_ = ~std::uint64_t{0};  // Of the file that the next two came from.
  Settings settings_;
  ClockReading anchor_;  // When they took effect.
};

}  // namespace brokerlab::shm
