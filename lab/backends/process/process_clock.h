// The lab's clock in shared memory, which every broker reads. Client time is real time.
#pragma once
#include "lab/backends/process/lab.h"
#include "lab/cluster/lab_clock.h"

namespace brokerlab::lab {

[[nodiscard]] Duration real_time();

class ProcessClock : public LabClock {
 public:
  explicit ProcessClock(LabHandle& lab) : lab_(lab) {}

  [[nodiscard]] Instant now() override { return controls().now(); }
  [[nodiscard]] std::int64_t unix_time_ms() override {
    return std::chrono::system_clock::now().time_since_epoch() / Milliseconds(1);
  }
  [[nodiscard]] TimeUnits units() override { return lab_.open().settings().units(); }

  [[nodiscard]] bool frozen() override { return controls().frozen(); }
  [[nodiscard]] double speed() override { return controls().speed(); }

  void set_frozen(bool frozen) override { controls().set_frozen(frozen); }
  void set_speed(double speed) override { controls().set_speed(speed); }
  void step(Context& context, Instant end, const std::function<bool()>& is_enough) override;

  [[nodiscard]] Duration client_time() override { return real_time(); }
  void sleep(Duration span) override;
  void rest(const Rest& rest) override;

 private:
  [[nodiscard]] shm::Controls& controls() { return lab_.open().controls(); }

  LabHandle& lab_;
};

}  // namespace brokerlab::lab
