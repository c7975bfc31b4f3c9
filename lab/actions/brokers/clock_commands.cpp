#include "lab/actions/commands.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/backends/process/stepper.h"
#include "lab/cluster/backend.h"
#include "lab/cluster/pending.h"
#include "lab/cluster/timeline.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr double kSpeedTypedMin = 0.01;
constexpr Milliseconds kRealSessionMin{300};  // Under this, heartbeats come too late on a laptop.
constexpr std::size_t kStepEventsShownMax = 12;

Json::Fields clock_fields(Lab& lab) {
  return {{"frozen", lab.controls().frozen()},
          {"speed", lab.controls().speed()},
          {"time_ms", lab.controls().now().time_since_epoch() / Milliseconds(1)}};
}

std::string time_shown(Lab& lab) {
  return fmt::format("{:.3f} s", in_seconds(lab.controls().now().time_since_epoch()));
}

// False if it was so already.
bool set_frozen(Lab& lab, bool frozen) {
  if (lab.controls().frozen() == frozen) return false;
  lab.controls().set_frozen(frozen);
  lab.record({.kind = frozen ? "freeze" : "thaw",
              .text = frozen ? "The clock was frozen." : "The clock runs again."});
  return true;
}

Output run_freeze(Context& context, const Arguments& /*arguments*/) {
  Lab& lab = context.lab();
  const bool changed = set_frozen(lab, true);
  return {fmt::format("The clock {} frozen at {}. `ctl step` moves it, `ctl thaw` lets it run.",
                      changed ? "is" : "was already", time_shown(lab)),
          Json::object(clock_fields(lab))};
}

Output run_thaw(Context& context, const Arguments& /*arguments*/) {
  Lab& lab = context.lab();
  std::string text =
      set_frozen(lab, false) ? "The clock runs again" : "The clock was already running";
  if (const double speed = lab.controls().speed(); speed != 1)
    text += fmt::format(", at speed {:g}", speed);
  return {text + ".", Json::object(clock_fields(lab))};
}

double parse_speed(const std::string& text) {
  const std::string lowered = lower_case(text);
  const auto speed =
      parse_decimal(lowered.ends_with('x') ? lowered.substr(0, lowered.size() - 1) : lowered);
  if (speed && *speed >= kSpeedTypedMin && *speed <= shm::kClockSpeedMax) return *speed;
  throw BadUsage(
      fmt::format("{} is not a speed. Write a number from {:g} up, such as 0.25 or 2. To stop the "
                  "clock: ctl freeze",
                  in_quotes(text), kSpeedTypedMin));
}

Output run_speed(Context& context, const Arguments& arguments) {
  Lab& lab = context.lab();
  const TimeUnits units = lab.units();
  if (arguments.has("FACTOR")) {
    const double speed = parse_speed(arguments.text("FACTOR"));
    const double fastest = std::max(1.0, in_seconds(units.session) / in_seconds(kRealSessionMin));
    if (speed > fastest) {
      throw Refused(
          fmt::format("At speed {:g}, healthy brokers would miss their heartbeats. This lab takes "
                      "up to {:g}. To skip time safely: ctl step DURATION",
                      speed, fastest));
    }
    lab.controls().set_speed(speed);
    lab.record({.kind = "speed", .text = fmt::format("The clock was set to speed {:g}.", speed)});
  }
  const double speed = lab.controls().speed();
  return {fmt::format("Speed {:g}: a session timeout takes {} of real time{}.", speed,
                      format_duration(std::chrono::duration_cast<Duration>(units.session / speed)),
                      lab.controls().frozen() ? ", after `ctl thaw`" : ""),
          Json::object(clock_fields(lab))};
}

std::string tell_step(Lab& lab, const Snapshot& cluster, Duration moved, const Timeline& events) {
  std::vector<std::string> lines;
  for (const JournalEntry& entry : events) {
    if (lines.size() == kStepEventsShownMax) {
      lines.push_back(fmt::format("... and {} more: ctl events", events.size() - lines.size()));
      break;
    }
    lines.push_back(format_event_wrapped(entry));
  }
  lines.push_back(fmt::format("Stepped {}{}. The clock is frozen at {}.", format_duration(moved),
                              events.empty() ? ", and nothing changed" : "", time_shown(lab)));
  if (const std::string countdown = session_countdown(cluster); !countdown.empty()) {
    lines.push_back(countdown + ".");
  }
  return join(lines, "\n");
}

Output run_step(Context& context, const Arguments& arguments) {
  Lab& lab = context.lab();
  set_frozen(lab, true);
  const bool to_next_change = !arguments.has("DURATION");
  // Time enough for any session to end, and for any lagging follower to be dropped.
  const Duration span = to_next_change ? 2 * std::max(lab.units().session, lab.units().lag)
                                       : lab.duration(arguments.text("DURATION"));
  Stepper stepper(context);
  TimelineReader reader(lab, 0);
  (void)reader.read();
  Timeline events;
  const Instant began = lab.controls().now();
  const Instant end = began + span;
  Wait wait{"the step", Duration::max() / 2, false, Duration::zero()};
  wait.news = [&] {
    return fmt::format("Stepping: {:.1f} s to go", in_seconds(end - stepper.cluster().now));
  };
  (void)context.wait_until(wait, [&] {
    stepper.hop_towards(end);
    for (JournalEntry& entry : reader.read()) events.push_back(std::move(entry));
    return stepper.cluster().now >= end || (to_next_change && !events.empty());
  });
  const Duration moved = lab.controls().now() - began;
  std::vector<Json> items;
  for (const JournalEntry& entry : events) items.push_back(Json::verbatim(to_json_line(entry)));
  Json::Fields fields = clock_fields(lab);
  fields.emplace_back("stepped_ms", moved / Milliseconds(1));
  fields.emplace_back("events", items);
  return {tell_step(lab, stepper.cluster(), moved, events), Json::object(fields)};
}

}  // namespace

std::vector<Command> clock_commands() {
  const std::string outside = wrap(
      "Brokers still answer requests, and `load` pauses. Other clients keep real time: their own "
      "timeouts run on.");
  return {
      {.words = "freeze",
       .summary = "Stop the lab's clock: no session ends, and no replica falls behind",
       .example = "freeze",
       .run = run_freeze,
       .details = outside},
      {.words = "step",
       .summary = "Move the frozen clock to the next change, or by some time",
       .example = "step 2s",
       .parameters = {{"DURATION", duration_type(), "Without it, until something changes"}},
       .run = run_step,
       .details = "A clock that runs is frozen first.\n" + outside},
      {.words = "thaw", .summary = "Let the clock run again", .example = "thaw", .run = run_thaw},
      {.words = "speed",
       .summary = "Slow the clock down, or speed it up",
       .example = "speed 0.25",
       .parameters = {{"FACTOR",
                       {"FACTOR", [](const std::string& text) { (void)parse_speed(text); }},
                       "1 is real time. Without it, the speed is shown"}},
       .run = run_speed}};
}

Output run_minding_the_clock(Context& context, const Invocation& invocation) {
  constexpr Milliseconds kRefusalAtOnceMax{500};
  if (context.backend != nullptr) {
    const auto output = context.backend->run(context, *invocation.command, invocation.arguments);
    return output ? *output : invocation.command->run(context, invocation.arguments);
  }
  const auto began = std::chrono::steady_clock::now();
  try {
    return invocation.command->run(context, invocation.arguments);
  } catch (const Refused& refusal) {
    const std::string message = refusal.what();
    if (std::chrono::steady_clock::now() - began < kRefusalAtOnceMax ||
        invocation.command->words == "run" || message.find("clock") != std::string::npos ||
        !is_lab(context.folder)) {
      throw;
    }
    shm::Controls& controls = context.lab().controls();
    if (!controls.frozen() && controls.speed() >= 1) throw;
    throw Refused(message + (controls.frozen() ? "\nThe lab's clock is frozen, so no broker times "
                                                 "out or retries. See: ctl step, ctl thaw"
                                               : "\nThe lab's clock is slowed, but a client's "
                                                 "timeout is in real time. See: ctl speed 1"),
                  refusal.error_names);
  }
}

}  // namespace brokerlab::lab
