#include "lab/backends/sim/play/simulated_clock.h"

#include <algorithm>

#include "lab/backends/sim/play/simulation.h"

namespace brokerlab::sim {
namespace {

// When no event has happened for this many times the longest delay, the brokers have finished
// reacting.
constexpr int kQuietSpans = 20;
// In a simulation that somebody watches, a countdown is updated this often.
constexpr Milliseconds kWatchedRestMax{50};

}  // namespace

Instant SimulatedClock::now() { return simulation_.world.scheduler.lab_now(); }

std::int64_t SimulatedClock::unix_time_ms() {
  return simulation_.cluster.clients().loop.unix_time_ms();
}

lab::TimeUnits SimulatedClock::units() { return simulation_.lifecycle().units(); }

bool SimulatedClock::frozen() { return simulation_.world.scheduler.lab_rate() == 0; }

void SimulatedClock::set_frozen(bool frozen) {
  simulation_.require_lab();
  simulation_.catch_up();
  simulation_.world.scheduler.set_lab_rate(frozen ? 0 : speed_);
}

void SimulatedClock::set_speed(double speed) {
  simulation_.require_lab();
  simulation_.catch_up();
  speed_ = speed;
  if (!frozen()) simulation_.world.scheduler.set_lab_rate(speed);
}

// Each hop lets the clock run until the next event. Then the messages on their way arrive.
void SimulatedClock::step(lab::Context& context, Instant end,
                          const std::function<bool()>& is_enough) {
  World& world = simulation_.world;
  const auto run_until_event = [&](Duration limit) {
    const EventId latest = world.journal.latest();
    return world.scheduler.run_until([&] { return world.journal.latest() != latest; }, limit);
  };
  do {
    context.throw_if_interrupted();
    if (!frozen()) throw lab::Refused(lab::kThawedDuringStep);
    const Instant before = now();
    world.scheduler.set_lab_rate(1);
    (void)run_until_event(std::min(end - now(), units().session / 4));
    world.scheduler.set_lab_rate(0);
    while (run_until_event(kQuietSpans * world.latency.rare)) context.throw_if_interrupted();
    simulation_.tasks().hurry();
    simulation_.after_hop(now() - before);
  } while (!is_enough() && now() < end);
}

Duration SimulatedClock::client_time() {
  return simulation_.world.scheduler.now().time_since_epoch();
}

bool SimulatedClock::takes_real_time() { return simulation_.is_watched(); }

void SimulatedClock::sleep(Duration span) {
  simulation_.run_until(
      nullptr, [] { return false; }, span);
}

// The rest ends early at an event. Some facts change with no event, such as a high watermark, so it
// never lasts much longer than a quarter of a session.
void SimulatedClock::rest(const lab::Rest& rest) {
  const WorldJournal& journal = simulation_.world.journal;
  const EventId latest = journal.latest();
  // `rest.most` may be in the lab's time, which must not run past the end of the wait.
  const double haste = std::max(1.0, simulation_.world.scheduler.lab_rate());
  const auto shortened = [&](Duration span) { return std::chrono::ceil<Duration>(span / haste); };
  sleep(shortened(rest.least));
  const Duration more_max = takes_real_time() ? kWatchedRestMax : units().session / 4;
  simulation_.run_until(
      nullptr, [&] { return journal.latest() != latest; },
      shortened(std::min(rest.most - rest.least, more_max)));
  simulation_.tasks().hurry();
}

}  // namespace brokerlab::sim
