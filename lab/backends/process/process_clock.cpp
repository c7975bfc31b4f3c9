#include "lab/backends/process/process_clock.h"

#include <fmt/core.h>
#include <algorithm>
#include <thread>

#include "lab/backends/process/stepper.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kLongWaitPoll{20};

}  // namespace

Duration real_time() { return std::chrono::steady_clock::now().time_since_epoch(); }

void ProcessClock::step(Context& context, Instant end, const std::function<bool()>& is_enough) {
  Stepper stepper(context, lab_.open());
  Wait wait{"the step", Duration::max() / 2, false, Duration::zero()};
  wait.news = [&] { return fmt::format("Stepping: {:.1f} s to go", in_seconds(end - now())); };
  (void)context.wait_until(wait, [&] {
    stepper.hop_towards(end);
    return is_enough() || now() >= end;
  });
}

void ProcessClock::sleep(Duration span) { std::this_thread::sleep_for(span); }

// A long wait, or a costly look, must leave the brokers the processor time that they need.
void ProcessClock::rest(const Rest& rest) {
  const Duration polite =
      std::min<Duration>(std::max(rest.waited / 20, rest.last_look), kLongWaitPoll);
  sleep(std::min(std::max(rest.least, polite), rest.most));
}

}  // namespace brokerlab::lab
