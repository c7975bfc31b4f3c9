// The settings file, and the arithmetic of the lab clock.
//
// A writer cannot say when its change takes effect: it may be stopped for an hour before its swap,
// and a freeze dated before that hour would turn the clock back. So the file carries the old clock
// and no date. The first participant to see it published fills the date in.
#include "shm/settings.h"

#include <algorithm>

namespace brokerlab::shm {
namespace {

constexpr std::string_view kSettingsMagic = "BLAB-SET";
constexpr std::string_view kSettingsPrefix = "settings.";

struct Pace {
  double speed;
  std::uint32_t frozen;
  std::uint32_t outage;
};

struct SettingsHeader {
  Preamble preamble;  // The checksum is of all that follows `effective_at`.
  Word effective_at;  // Nanoseconds on the monotonic clock. Zero until someone fills it in.
  ClockReading old_anchor;
  Pace old_pace;
  Pace pace;
  Instant not_before;
  EventId outage_cause;
  std::uint64_t fault_count;  // The faults follow.
};
static_assert(offsetof(SettingsHeader, old_anchor) == 24 && offsetof(SettingsHeader, pace) == 64 &&
              sizeof(SettingsHeader) == 104);
static_assert(sizeof(Fault) == 56 && std::has_unique_object_representations_v<Fault>);

// CLOCK_MONOTONIC, which stands still while a laptop sleeps.
Duration monotonic_now() { return std::chrono::steady_clock::now().time_since_epoch(); }

Pace pace_of(const Settings& settings) {
  return {settings.speed, settings.frozen, settings.table.outage};
}

ClockReading run_clock(const ClockReading& anchor, const Pace& pace, Duration monotonic) {
  const double real = static_cast<double>((monotonic - anchor.monotonic).count());
  const Duration passed(pace.frozen ? 0 : static_cast<std::int64_t>(real * pace.speed));
  return {monotonic, anchor.lab + passed, pace.outage ? anchor.session : anchor.session + passed};
}

ClockReading anchor_of(const SettingsHeader& header, Duration effective_at) {
  ClockReading anchor = run_clock(header.old_anchor, header.old_pace, effective_at);
  Duration step = std::max(header.not_before - anchor.lab, Duration::zero());
  // Deadlines are whole microseconds. Stopping on one makes a timeout exact under a frozen clock.
  if (header.pace.frozen && !header.old_pace.frozen) {
    step = std::chrono::ceil<std::chrono::microseconds>(anchor.session) - anchor.session;
  }
  anchor.lab += step;
  if (!header.old_pace.outage) anchor.session += step;
  return anchor;
}

std::uint32_t settings_checksum(const MappedFile& file) {
  constexpr std::size_t kStart = offsetof(SettingsHeader, old_anchor);
  return checksum_of(file.bytes(kStart, file.size() - kStart));
}

void write_settings(const std::string& path, const ClockReading& old_anchor, const Settings& old,
                    const Settings& settings) {
  const std::vector<Fault>& faults = settings.table.faults;
  const MappedFile file =
      MappedFile::create(path, sizeof(SettingsHeader) + faults.size() * sizeof(Fault));
  auto& header = file.at<SettingsHeader>(0);
  header.old_anchor = old_anchor;
  header.old_pace = pace_of(old);
  header.pace = pace_of(settings);
  header.not_before = settings.not_before;
  header.outage_cause = settings.table.outage_cause;
  header.fault_count = faults.size();
  for (std::size_t i = 0; i < faults.size(); ++i) {
    file.at<Fault>(sizeof header + i * sizeof(Fault)) = faults[i];
  }
  header.preamble = Preamble::make(kSettingsMagic, settings_checksum(file));
}

Settings read_settings(const MappedFile& file) {
  require_format(file, kSettingsMagic);
  const auto& header = file.at<SettingsHeader>(0);
  if (header.preamble.checksum != settings_checksum(file)) {
    refuse_damaged(file.path(), "its checksum is wrong");
  }
  Settings settings{
      .speed = header.pace.speed,
      .frozen = header.pace.frozen != 0,
      .not_before = header.not_before,
      .table = {.outage = header.pace.outage != 0, .outage_cause = header.outage_cause}};
  for (std::size_t i = 0; i < header.fault_count; ++i) {
    settings.table.faults.push_back(file.at<Fault>(sizeof header + i * sizeof(Fault)));
  }
  return settings;
}

}  // namespace

void SettingsView::create_first(const Hub& hub) {
  write_settings(numbered_path(hub.folder(), kSettingsPrefix, kFirstSerial),
                 {monotonic_now(), hub->origin, hub->origin}, {}, {});
}

void SettingsView::load() {
  const auto [serial, file] = hub_.open_named(hub_->settings_serial, kSettingsPrefix);
  Settings settings = read_settings(file);
  auto& header = file.at<SettingsHeader>(0);
  if (std::uint64_t undated = 0; header.effective_at == undated) {
    hub_.ring();  // First, so that a dated change has always been announced.
    header.effective_at.compare_exchange_strong(undated, monotonic_now().count());
  }
  const Duration effective_at(static_cast<std::int64_t>(header.effective_at.load()));
  if (effective_at < header.old_anchor.monotonic || effective_at > monotonic_now()) {
    refuse_damaged(file.path(), "its date is impossible");
  }
  serial_ = serial;
  settings_ = std::move(settings);
  anchor_ = anchor_of(header, effective_at);
}

const Settings& SettingsView::current() {
  if (hub_->settings_serial != serial_) load();
  return settings_;
}

ClockReading SettingsView::read_clock() {
  while (true) {
    // In this order: settings that are still current after the reading were in force at it.
    const Duration monotonic = monotonic_now();
    if (hub_->settings_serial == serial_) return run_clock(anchor_, pace_of(settings_), monotonic);
    load();
  }
}

bool SettingsView::change(const std::function<bool(Settings&)>& edit) {
  while (true) {
    // Copies, because `edit` may look at the clock and so reload this view.
    const Settings old = current();
    const ClockReading old_anchor = anchor_;
    std::uint64_t old_serial = serial_;
    Settings settings = old;
    if (!edit(settings)) return false;

    const std::uint64_t serial = hub_.draw_serial(old_serial);
    const std::string path = numbered_path(hub_.folder(), kSettingsPrefix, serial);
    write_settings(path, old_anchor, old, settings);
    if (hub_->settings_serial.compare_exchange_strong(old_serial, serial)) {
      load();
      remove_numbered_below(hub_.folder(), kSettingsPrefix, serial);
      return true;
    }
    remove_file(path);
  }
}

}  // namespace brokerlab::shm
