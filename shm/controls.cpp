// The clock, the faults and the bell, on the hub and the settings file.
#include "shm/controls.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "shm/boot.h"
#include "shm/futex.h"
#include "shm/settings.h"

namespace brokerlab::shm {
namespace {

constexpr std::string_view kSilenceMagic = "BLAB-SIL";
constexpr std::string_view kSilencePrefix = "silence.";
constexpr std::string_view kSilenceDraftPrefix = "silence-draft.";

struct SilenceWords {
  Preamble preamble;  // The checksum is unused.
  Word silence;       // Bit 0 is `has_restarted`, and the others are the cause.
};
static_assert(sizeof(SilenceWords) == 24);

std::string silence_path(const Hub& hub, Party node) {
  return path_in(hub.folder(), kSilencePrefix) + std::to_string(node);
}

}  // namespace

struct Controls::State {
  Hub hub;
  SettingsView settings{hub};
};

Controls::Controls(const std::string& folder, const Options& options)
    : state_(std::make_unique<State>(open_hub(folder, options))) {}
Controls::~Controls() = default;

Instant Controls::now() { return state_->settings.read_clock().lab; }
Instant Controls::session_now() { return state_->settings.read_clock().session; }
bool Controls::frozen() { return state_->settings.current().frozen; }
double Controls::speed() { return state_->settings.current().speed; }

std::optional<Duration> Controls::real_duration(Duration span) {
  const Settings& settings = state_->settings.current();
  if (settings.frozen) return std::nullopt;
  constexpr double kLongest = 1e18;  // About 30 years: more might overflow.
  const double real = std::ceil(static_cast<double>(span.count()) / settings.speed);
  return Duration(static_cast<std::int64_t>(std::clamp(real, 0.0, kLongest)));
}

void Controls::set_frozen(bool frozen) {
  state_->settings.change([&](Settings& settings) {
    settings.frozen = frozen;
    return true;
  });
}

void Controls::set_speed(double speed) {
  if (!(speed >= kClockSpeedMin && speed <= kClockSpeedMax)) {
    throw std::runtime_error("the clock's speed must be from 0.001 to 1000");
  }
  // Recovery from a crash of the host must know how far the clock can have run.
  const Hub& hub = state_->hub;
  if (raise_to(hub->speed_limit, static_cast<std::uint64_t>(std::ceil(speed)))) hub.sync();
  state_->settings.change([&](Settings& settings) {
    settings.speed = speed;
    return true;
  });
}

void Controls::advance_to(Instant instant) {
  const Hub& hub = state_->hub;
  state_->settings.change([&](Settings& settings) {
    if (!settings.frozen || instant <= now()) return false;
    if (static_cast<std::uint64_t>(instant.time_since_epoch().count()) > hub->step_limit) {
      raise_to(hub->step_limit, (instant + kRebootClockMargin).time_since_epoch().count());
      hub.sync();
    }
    settings.not_before = instant;
    return true;
  });
}

const FaultTable& Controls::faults() { return state_->settings.current().table; }
std::uint64_t Controls::generation() const { return state_->hub->settings_serial; }

bool Controls::change_faults(const std::function<void(FaultTable&)>& change) {
  return state_->settings.change([&](Settings& settings) {
    change(settings.table);
    return settings.table.faults.size() <= kFaultsMax;
  });
}

EventId Controls::next_event_id() { return EventId{++state_->hub->last_event}; }

bool Controls::is_first_to_report(EventId event) {
  // A higher id is from a log folder that was used in another lab. It must not hide our own events.
  const auto id = static_cast<std::uint64_t>(event);
  return id <= state_->hub->last_event && raise_to(state_->hub->last_reported, id);
}

Silence Controls::silence(Party node) const {
  const std::optional<MappedFile> file = MappedFile::open(silence_path(state_->hub, node));
  if (!file) return {};
  require_format(*file, kSilenceMagic);
  const std::uint64_t word = file->at<SilenceWords>(0).silence;
  return {EventId{word >> 1}, (word & 1) != 0};
}

void Controls::set_silence(Party node, Silence silence) {
  const Hub& hub = state_->hub;
  const MappedFile file = hub.open_or_make(silence_path(hub, node), kSilenceDraftPrefix,
                                           kSilenceMagic, sizeof(SilenceWords));
  file.at<SilenceWords>(0).silence =
      static_cast<std::uint64_t>(silence.cause) << 1 | (silence.has_restarted ? 1 : 0);
}

std::uint32_t Controls::rings() const { return state_->hub->bell; }
void Controls::ring() const { state_->hub.ring(); }

void Controls::wait_for_ring(std::uint32_t rings_seen, std::optional<Duration> real_timeout) const {
  futex_wait(state_->hub->bell, rings_seen, real_timeout);
}

}  // namespace brokerlab::shm
