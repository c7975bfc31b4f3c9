#include "lab/classroom/pace.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "brokerd/events/broker.h"
#include "lab/cluster/event_search.h"
#include "lab/cluster/files.h"
#include "lab/cluster/metadata.h"
#include "lab/cluster/timing.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kGaugeTick{20};

}  // namespace

LabSettings StretchedTiming::lab_settings() const {
  LabSettings settings{.timing = timing, .ports = "auto", .mode = mode};
  for (const auto& [key, value] : settings.timers()) {
    if (stretch == 1 || !key.ends_with(".ms")) continue;
    settings.overrides[key] = std::to_string(parse_integer(value).value() * stretch);
  }
  return settings;
}

Parameter pace_parameter() {
  return {"--timing", choice_type(timing_names()), "Default: fast, three times as long"};
}

StretchedTiming chosen_pace(const Arguments& arguments) {
  return arguments.has("--timing") ? StretchedTiming{arguments.text("--timing"), 1}
                                   : StretchedTiming{};
}

void prepare_lab(Context& context, const StretchedTiming& pace) {
  make_folder(context.folder);
  context.any_ports = true;
  context.lifecycle().store_settings(context, pace.lab_settings(), std::nullopt);

  context.timing = pace.timing;
}

StarvationGauge::StarvationGauge()
    : thread_([this](const std::stop_token& stop) {
        auto last = std::chrono::steady_clock::now();
        while (!stop.stop_requested()) {
          std::this_thread::sleep_for(kGaugeTick);
          const auto now = std::chrono::steady_clock::now();
          const Duration stall = now - std::exchange(last, now) - kGaugeTick;
          longest_stall_ = std::max(longest_stall_.load(), stall);
        }
      }) {}

std::optional<std::string> StarvationGauge::starvation(Context& context) const {
  context.metadata().expire_sessions();
  const EventSearch events(context);
  const auto has_no_cause = [](const JournalEntry& entry) {
    return entry.event.cause == EventId::kNone;
  };
  if (const auto* expiry = events.first({kinds_of<event::SessionExpired>()}, has_no_cause)) {
    return fmt::format("Broker {} lost its session, though the lab did nothing to it.",
                       expiry->event.broker.value_or(kNoBroker));
  }
  const Duration stall = longest_stall_;
  if (stall < context.units().session / 2) return std::nullopt;
  return fmt::format("The machine left the lab waiting for {}.", format_duration(stall));
}

}  // namespace brokerlab::lab
