#include "lab/actions/commands.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/events/ctl.h"
#include "lab/cluster/backend.h"
#include "lab/cluster/event_search.h"
#include "lab/cluster/pending.h"
#include "lab/cluster/protocol/offsets_topic.h"
#include "lab/cluster/timeline.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr double kSpeedTypedMin = 0.01;
// With a session that is shorter in real time, heartbeats come too late on a laptop.
constexpr Milliseconds kRealSessionMin{300};
constexpr std::size_t kStepEventsShownMax = 12;

Json::Fields clock_fields(Context& context) {
  return {{"frozen", context.clock().frozen()},
          {"speed", context.clock().speed()},
          {"time_ms", context.now().time_since_epoch() / Milliseconds(1)}};
}

std::string time_shown(Context& context) {
  return fmt::format("{:.3f} s", in_seconds(context.now().time_since_epoch()));
}

// Returns false if the clock was already in that state.
bool set_frozen(Context& context, bool frozen) {
  if (context.clock().frozen() == frozen) return false;
  context.clock().set_frozen(frozen);
  context.record(frozen ? Event{.what = event::Freeze{}, .text = "The clock was frozen."}
                        : Event{.what = event::Thaw{}, .text = "The clock runs again."});
  return true;
}

Output run_freeze(Context& context, const Arguments& /*arguments*/) {
  const bool changed = set_frozen(context, true);
  return {fmt::format("The clock {} frozen at {}. `ctl step` moves it, `ctl thaw` lets it run.",
                      changed ? "is" : "was already", time_shown(context)),
          Json::object(clock_fields(context))};
}

Output run_thaw(Context& context, const Arguments& /*arguments*/) {
  std::string text =
      set_frozen(context, false) ? "The clock runs again" : "The clock was already running";
  if (const double speed = context.clock().speed(); speed != 1)
    text += fmt::format(", at speed {:g}", speed);
  return {text + ".", Json::object(clock_fields(context))};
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
  const TimeUnits units = context.units();
  if (arguments.has("FACTOR")) {
    const double speed = parse_speed(arguments.text("FACTOR"));
    const double fastest =
        std::max(1.0, in_seconds(context.units().session) / in_seconds(kRealSessionMin));
    if (speed > fastest) {
      throw Refused(
          fmt::format("At speed {:g}, healthy brokers would miss their heartbeats. This lab takes "
                      "up to {:g}. To skip time safely: ctl step DURATION",
                      speed, fastest));
    }
    context.clock().set_speed(speed);
    context.record(
        {.what = event::Speed{}, .text = fmt::format("The clock was set to speed {:g}.", speed)});
  }
  const double speed = context.clock().speed();
  return {fmt::format("Speed {:g}: a session timeout takes {} of real time{}.", speed,
                      format_duration(std::chrono::duration_cast<Duration>(units.session / speed)),
                      context.clock().frozen() ? ", after `ctl thaw`" : ""),
          Json::object(clock_fields(context))};
}

std::string describe_step(Context& context, const Snapshot& cluster, Duration moved,
                          const Timeline& events) {
  std::vector<std::string> lines;
  for (const JournalEntry& entry : events) {
    if (lines.size() == kStepEventsShownMax) {
      lines.push_back(fmt::format("... and {} more: ctl events", events.size() - lines.size()));
      break;
    }
    lines.push_back(format_event_wrapped(entry));
  }
  lines.push_back(fmt::format("Stepped {}{}. The clock is frozen at {}.", format_duration(moved),
                              events.empty() ? ", and nothing changed" : "", time_shown(context)));
  if (const std::string countdown = session_countdown(cluster); !countdown.empty()) {
    lines.push_back(countdown + ".");
  }
  return join(lines, "\n");
}

Output run_step(Context& context, const Arguments& arguments) {
  set_frozen(context, true);
  const bool to_next_change = !arguments.has("DURATION");
  // This is long enough for any session to end, and for any lagging follower to leave the ISR.
  const Duration span = to_next_change ? 2 * std::max(context.units().session, context.units().lag)
                                       : context.duration(arguments.text("DURATION"));
  TimelineReader reader(context, 0);
  (void)reader.read();
  Timeline events;
  const Instant began = context.now();
  context.clock().step(context, began + span, [&] {
    for (JournalEntry& entry : reader.read()) events.push_back(std::move(entry));
    return to_next_change && !events.empty();
  });
  const Duration moved = context.now() - began;
  std::vector<Json> items;
  for (const JournalEntry& entry : events) items.push_back(Json::verbatim(to_json_line(entry)));
  Json::Fields fields = clock_fields(context);
  fields.emplace_back("stepped_ms", moved / Milliseconds(1));
  fields.emplace_back("events", items);
  // The idle partitions of __consumer_offsets would push the user's own out of sight.
  if (events.size() > kStepEventsShownMax)
    OffsetsTopicFilter(EventSearch(context).groups()).apply(events);
  return {describe_step(context, context.snapshot(), moved, events), Json::object(fields)};
}

}  // namespace

std::vector<Command> clock_commands() {
  const std::string outside = wrap(
      "Brokers still answer requests, and `load` pauses. Other clients keep real time: their own "
      "timeouts run on.");
  return {{.words = "freeze",
           .summary = "Stop the lab's clock: no session ends, and no replica falls behind",
           .example = "freeze",
           .traits = {.on_page = true, .ignores_challenge = true},
           .needs = {Feature::kClockControl},
           .run = run_freeze,
           .details = outside},
          {.words = "step",
           .summary = "Move the frozen clock to the next change, or by some time",
           .example = "step 2s",
           .traits = {.on_page = true, .ignores_challenge = true},
           .needs = {Feature::kClockControl},
           .parameters = {{"DURATION", duration_type(), "Without it, until something changes"}},
           .run = run_step,
           .details = "A clock that runs is frozen first.\n" + outside},
          {.words = "thaw",
           .summary = "Let the clock run again",
           .example = "thaw",
           .traits = {.on_page = true, .ignores_challenge = true},
           .needs = {Feature::kClockControl},
           .run = run_thaw},
          {.words = "speed",
           .summary = "Slow the clock down, or speed it up",
           .example = "speed 0.25",
           .traits = {.on_page = true, .ignores_challenge = true},
           .needs = {Feature::kClockControl},
           .parameters = {{"FACTOR",
                           {"FACTOR", [](const std::string& text) { (void)parse_speed(text); }},
                           "1 is real time. Without it, the speed is shown"}},
           .run = run_speed}};
}

}  // namespace brokerlab::lab
