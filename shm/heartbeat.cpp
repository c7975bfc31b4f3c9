// Heartbeats and the next expiry, from the deadline words alone.
#include "shm/heartbeat.h"

#include "shm/boot.h"
#include "shm/session_table.h"
#include "shm/settings.h"

namespace brokerlab::shm {

struct Heartbeat::State {
  Hub hub;
  SettingsView settings{hub};
};

Heartbeat::Heartbeat(const std::string& folder, const Options& options)
    : state_(std::make_unique<State>(open_hub(folder, options))) {}
Heartbeat::~Heartbeat() = default;

bool Heartbeat::beat(SessionId session, Duration timeout, Duration tick) {
  const Hub& hub = state_->hub;
  // Without this, a writer killed between its swap and its ring would leave the others asleep.
  if (const std::uint64_t attempted = hub->attempted_zxid; attempted > hub->announced_zxid) {
    hub.ring();
    raise_to(hub->announced_zxid, attempted);
  }

  const std::size_t slot = slot_of(session);
  while (session != SessionId::kNone) {
    const DeadlineWord word = DeadlineWord::load(hub, slot);
    const Instant now = state_->settings.read_clock().session;
    if (!word.belongs_to(session) || word.is_overdue(hub, now)) break;
    const Instant deadline = session_deadline(now, timeout, tick);
    if (word.swap_for(hub, slot, DeadlineWord::live(hub, session, deadline))) return true;
  }
  return false;
}

std::optional<Duration> Heartbeat::until_next_expiry() {
  const Hub& hub = state_->hub;
  if (state_->settings.current().table.outage) return std::nullopt;
  const Instant now = state_->settings.read_clock().session;
  std::optional<Duration> soonest;
  for (std::size_t slot = 0; slot < kSessionsMax; ++slot) {
    const DeadlineWord word = DeadlineWord::load(hub, slot);
    if (word.is_free()) continue;
    if (word.is_overdue(hub, now)) return Duration::zero();
    soonest = std::min(soonest.value_or(Duration::max()), word.deadline(hub) - now);
  }
  return soonest;
}

}  // namespace brokerlab::shm
