// The registry's calls, and the life of a session: logged open, kept alive in its deadline word,
// marked expired there, logged closed.
#include "shm/registry.h"

#include <algorithm>
#include <bitset>
#include <stdexcept>

#include "shm/boot.h"
#include "shm/encoding.h"
#include "shm/history.h"
#include "shm/session_table.h"

namespace brokerlab::shm {
namespace {

using Phase = DeadlineWord::Phase;

// The next id whose slot is free. Ids only rise, so a slot is not reused at once.
std::optional<SessionId> next_session_id(const Tree& tree) {
  std::bitset<kSessionsMax> taken;
  for (const auto& [id, session] : tree.sessions()) taken.set(slot_of(id));
  if (taken.all()) return std::nullopt;
  auto id = static_cast<std::uint64_t>(tree.last_session()) + 1;
  while (taken.test(slot_of(SessionId{id}))) ++id;
  return SessionId{id};
}

}  // namespace

struct Registry::State {
  State(const std::string& folder, const Options& options)
      : hub(open_hub(folder, options)), settings(hub), history(hub, options.log_bytes) {}

  void align_deadlines();
  [[nodiscard]] bool mark_expired(SessionId id, const ClockReading& now);
  [[nodiscard]] bool log_close(SessionId id, EventId cause);

  Hub hub;
  SettingsView settings;
  History history;
};

// Replays, and makes the deadline words agree with the log: each open session has one, and no
// other. So a participant that dies between a record and its word leaves nothing stuck.
void Registry::State::align_deadlines() {
  bool aligned = false;
  bool changed = false;
  while (!aligned) {
    // Words first: the tree is then at least as new as they are, and a swap fails if it is not.
    std::array<DeadlineWord, kSessionsMax> words;
    for (std::size_t slot = 0; slot < kSessionsMax; ++slot) {
      words[slot] = DeadlineWord::load(hub, slot);
    }
    history.replay();

    aligned = true;
    const auto replace = [&](std::size_t slot, DeadlineWord next) {
      aligned = words[slot].swap_for(hub, slot, next) && aligned;
      changed = true;
    };
    std::bitset<kSessionsMax> taken;
    for (const auto& [id, session] : history.tree().sessions()) {
      taken.set(slot_of(id));
      if (words[slot_of(id)].belongs_to(id)) continue;
      const Instant deadline = settings.read_clock().session + session.timeout;
      replace(slot_of(id), DeadlineWord::live(hub, id, deadline));
    }
    for (std::size_t slot = 0; slot < kSessionsMax; ++slot) {
      if (!taken[slot] && !words[slot].is_free())
        replace(slot, words[slot].in_phase(Phase::kClosed));
    }
  }
  if (changed) hub.ring();
}

// True if the session is overdue, and no heartbeat can renew it any more.
bool Registry::State::mark_expired(SessionId id, const ClockReading& now) {
  while (true) {
    const DeadlineWord word = DeadlineWord::load(hub, slot_of(id));
    if (!word.belongs_to(id) || !word.is_overdue(hub, now.session)) return false;
    if (word.swap_for(hub, slot_of(id), word.in_phase(Phase::kExpired))) return true;
  }
}

// True for the one participant whose record closes the session.
bool Registry::State::log_close(SessionId id, EventId cause) {
  const Transaction close{.kind = Transaction::Kind::kCloseSession, .session = id, .cause = cause};
  return history.commit(close).code == Code::kOk;
}

Registry::Registry(const std::string& folder, const Options& options)
    : state_(std::make_unique<State>(folder, options)) {}
Registry::~Registry() = default;

const Tree& Registry::tree() const { return state_->history.tree(); }
void Registry::replay() { state_->history.replay(); }

bool Registry::replay_one() { return state_->history.replay_one(); }

Outcome Registry::multi(SessionId session, std::vector<Op> ops, EventId cause,
                        std::int64_t time_ms) {
  const bool ends_recovery = std::ranges::any_of(ops, [](const Op& op) {
    return op.kind == Op::Kind::kDelete && op.path == kHostCrashedPath;
  });
  Outcome outcome = state_->history.commit(
      {.session = session, .ops = std::move(ops), .cause = cause, .time_ms = time_ms});
  if (ends_recovery && outcome.code == Code::kOk) sync_job()();
  return outcome;
}

void Registry::watch_node(const std::string& path) { state_->history.watches().watch_node(path); }

void Registry::watch_children(const std::string& path) {
  state_->history.watches().watch_children(path);
}

void Registry::clear_watches() { state_->history.watches().clear(); }

std::vector<Notification> Registry::take_notifications() {
  return state_->history.take_notifications();
}

SessionId Registry::open_session(const std::string& owner, Duration timeout) {
  while (true) {
    replay();
    const std::optional<SessionId> id = next_session_id(tree());
    if (!id) {
      static_cast<void>(expire_overdue());
      if (tree().sessions().size() < kSessionsMax) continue;
      throw std::runtime_error("the registry already has " + std::to_string(kSessionsMax) +
                               " sessions, which is its limit. Stop some of the lab's processes.");
    }
    const std::string payload = encode_transaction(
        {.kind = Transaction::Kind::kOpenSession, .session = *id, .opened = {owner, timeout}});
    const auto still_next = [&] { return next_session_id(tree()) == id; };
    if (state_->history.append({.payload = payload}, still_next)) {
      state_->align_deadlines();
      return *id;
    }
  }
}

void Registry::close_session(SessionId session, EventId cause) {
  static_cast<void>(state_->log_close(session, cause));
  state_->align_deadlines();
}

std::vector<SessionStatus> Registry::sessions() {
  state_->align_deadlines();
  const Hub& hub = state_->hub;
  std::vector<SessionStatus> statuses;
  for (const auto& [id, session] : tree().sessions()) {
    const DeadlineWord word = DeadlineWord::load(hub, slot_of(id));
    const Instant now = state_->settings.read_clock().session;
    const bool live = word.belongs_to(id) && !word.is_overdue(hub, now);
    Duration left = live ? word.deadline(hub) - now : Duration{};
    // A tick may add to the timeout, but the word's own rounding must not.
    if (left > session.timeout) left = std::chrono::floor<std::chrono::microseconds>(left);
    statuses.push_back({id, session.owner, session.timeout, left});
  }
  return statuses;
}

std::vector<Expiry> Registry::expire_overdue() {
  state_->align_deadlines();
  const Hub& hub = state_->hub;
  const ClockReading now = state_->settings.read_clock();
  std::vector<Expiry> overdue;
  for (const auto& [id, session] : tree().sessions()) {
    if (!state_->mark_expired(id, now)) continue;
    const Instant deadline = DeadlineWord::load(hub, slot_of(id)).deadline(hub);
    overdue.push_back({.id = id,
                       .owner = session.owner,
                       .timeout = session.timeout,
                       .deadline = deadline + (now.lab - now.session),
                       .blamed = load_blame(hub, id)});
  }
  if (overdue.empty()) return {};

  std::ranges::stable_sort(overdue, {}, &Expiry::deadline);
  std::vector<Expiry> closed;
  for (Expiry& expiry : overdue) {
    expiry.event = EventId{++hub->last_event};
    if (state_->log_close(expiry.id, expiry.event)) closed.push_back(std::move(expiry));
  }
  state_->align_deadlines();
  return closed;
}

void Registry::blame(SessionId session, EventId cause) { store_blame(state_->hub, session, cause); }

std::function<void()> Registry::sync_job() { return state_->history.sync_job(); }
void Registry::sync_for_shutdown() { state_->history.mark_shutdown(); }

}  // namespace brokerlab::shm
