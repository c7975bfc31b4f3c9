// Mapped pages reach the disk in any order, so after a crash of the host only two things can be
// relied on: a log's header and snapshot, and its records as far as their checksums hold. Whatever
// must never repeat is stepped well past anything that can have been lost.
#include "shm/recovery.h"

#include <algorithm>
#include <cassert>
#include <stdexcept>

#include "shm/boot.h"
#include "shm/host_crash.h"
#include "shm/log.h"

namespace brokerlab::shm {
namespace {

constexpr Zxid kRebootZxidStep = Zxid{1} << 32;
constexpr std::uint64_t kRebootSessionStep = 1'000'000;
constexpr std::uint64_t kRebootEventStep = 10'000'000'000;
constexpr Duration kRebootClockStepMax = std::chrono::years(2);  // Time must not overflow.
static_assert(kRebootSessionStep > kUnsyncedTransactionsMax * kSessionsMax);

struct Survivor {
  std::string folder;
  Log log;
  Tree tree;
};

Survivor replay_prefix(const std::string& folder, MappedFile file) {
  Log log(std::move(file));
  Tree tree = log.load_snapshot();
  std::vector<Notification> unheard;
  Log::Next next = log.peek();
  while (next.kind == Log::Next::Kind::kRecord && apply_record(next.record, tree, unheard)) {
    unheard.clear();
    log.pass(next);
    next = log.peek();
  }
  return {folder, std::move(log), std::move(tree)};
}

// Every log, even that of a rollover which lost its swap, holds a prefix of the one history.
Survivor longest_history(const std::vector<std::string>& boot_folders) {
  // Of two as long, one that was not shut down may have had more written to it.
  const auto rank = [](const Log& log) { return std::pair(log.zxid(), !log.shut_down()); };
  std::optional<Survivor> longest;
  for (const std::string& folder : boot_folders) {
    for (const std::int64_t serial : numbers_in(folder, kLogPrefix)) {
      std::optional<MappedFile> file = MappedFile::open(numbered_path(folder, kLogPrefix, serial));
      if (!file) continue;
      Survivor survivor = replay_prefix(folder, std::move(*file));
      if (!longest || rank(survivor.log) > rank(longest->log)) longest = std::move(survivor);
    }
  }
  if (!longest) refuse_damaged(boot_folders.front(), "it holds no log");
  return std::move(*longest);
}

// The hub need never have reached the disk.
std::optional<Hub> surviving_hub(const std::string& folder) {
  try {
    return Hub::open(folder);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

// The wall clock is the only evidence of how long the lab ran after the stamp.
Instant time_beyond(const Stamp& stamp, const std::optional<Hub>& hub) {
  const auto bounded = [](double nanoseconds) {
    const auto most = static_cast<double>(kRebootClockStepMax.count());
    return Duration(static_cast<std::int64_t>(std::clamp(nanoseconds, 0.0, most)));
  };
  const auto stamped = static_cast<double>(stamp.lab_time.time_since_epoch().count());
  const double stepped = hub ? static_cast<double>((*hub)->step_limit) - stamped : 0;
  const double speed = hub ? std::max(static_cast<double>((*hub)->speed_limit), 1.0) : 1;
  const Duration real = std::chrono::system_clock::now().time_since_epoch() - stamp.wall_time;
  return std::chrono::ceil<std::chrono::seconds>(
      stamp.lab_time + std::max(bounded(stepped), kRebootClockMargin) +
      bounded(static_cast<double>(real.count()) * speed));
}

void apply_quietly(Tree& tree, const Transaction& transaction) {
  std::vector<Notification> unheard;
  const Outcome outcome = tree.apply(transaction, unheard);
  assert(outcome.code == Code::kOk);
}

}  // namespace

Inheritance inherit_from(const std::vector<std::string>& boot_folders) {
  if (boot_folders.empty()) return {};
  auto [folder, log, tree] = longest_history(boot_folders);
  const std::optional<Hub> hub = surviving_hub(folder);
  const std::uint64_t synced = hub ? (*hub)->synced_zxid.load() : 0;
  if (synced > static_cast<std::uint64_t>(log.zxid() + kUnsyncedTransactionsMax)) {
    refuse_damaged(log.file().path(), "it ends at zxid " + std::to_string(log.zxid()) +
                                          ", though " + std::to_string(synced) + " was synced");
  }
  const bool shut_down = log.shut_down() && log.peek().kind == Log::Next::Kind::kEnd;

  tree.skip_zxids(kRebootZxidStep);
  tree.skip_sessions(kRebootSessionStep);
  while (!tree.sessions().empty()) {
    apply_quietly(tree, {.kind = Transaction::Kind::kCloseSession,
                         .session = tree.sessions().begin()->first});
  }
  if (!shut_down && tree.find(kHostCrashedPath) == nullptr) {
    apply_quietly(tree, {.ops = {{.kind = Op::Kind::kCreate, .path = kHostCrashedPath}}});
  }
  const std::uint64_t last_event =
      std::max(log.stamp().last_event, hub ? (*hub)->last_event.load() : 0);
  return {.tree = std::move(tree),
          .lab_time = time_beyond(log.stamp(), hub),
          .last_event = last_event + kRebootEventStep,
          .shut_down = shut_down};
}

}  // namespace brokerlab::shm
