// Replay, append and rollover. Every loop here repeats only because another participant made
// progress, never to wait for one.
#include "shm/history.h"

#include <utility>

#include "shm/encoding.h"
#include "shm/host_crash.h"

namespace brokerlab::shm {

History::History(Hub hub, std::size_t log_bytes) : hub_(std::move(hub)), log_bytes_(log_bytes) {
  const std::uint64_t published = hub_->published_zxid;
  load_newest();
  replay();
  // A link that has been wiped looks like the end, and a write there would fork the history.
  if (static_cast<std::uint64_t>(tree_.last_zxid()) < published) {
    refuse_damaged(log_->file().path(), "it ends before zxid " + std::to_string(published));
  }
}

std::vector<Notification> History::take_notifications() {
  return std::exchange(notifications_, {});
}

void History::replay() {
  while (replay_one()) {
  }
}

bool History::replay_one() {
  std::vector<Notification> changes;
  while (true) {
    const Log::Next next = log_->peek();
    if (next.kind == Log::Next::Kind::kEnd) return false;
    if (next.kind == Log::Next::Kind::kSeal && next.target > serial_) {
      follow_seal(next.target);
      continue;
    }
    if (next.kind != Log::Next::Kind::kRecord || !apply_record(next.record, tree_, changes)) {
      refuse_damaged(log_->file().path(),
                     "the record after zxid " + std::to_string(log_->zxid()) + " is not sound");
    }
    log_->pass(next);
    if (next.record.kind == RecordKind::kResume) resumed_at_ = log_->zxid();
    for (Notification& change : changes) {
      if (watches_.fire(change)) notifications_.push_back(std::move(change));
    }
    return true;
  }
}

void History::follow_seal(std::uint64_t successor) {
  raise_to(hub_->log_serial, successor);  // The process that sealed it may have died first.
  raise_to(hub_->synced_zxid, tree_.last_zxid());
  std::optional<MappedFile> file =
      MappedFile::open(numbered_path(hub_.folder(), kLogPrefix, successor));
  if (file) {
    Log log(std::move(*file));  // Its snapshot is the tree that we already have.
    log.require_whole();
    if (log.zxid() != tree_.last_zxid()) {
      refuse_damaged(log.file().path(), "it does not begin where the log before it ends");
    }
    log_ = std::move(log);
    serial_ = successor;
  } else {
    load_newest();
  }
  // A rollover that can still win drew its serial after this log's.
  remove_numbered_below(hub_.folder(), kLogPrefix, serial_);
  remove_numbered_below(hub_.folder(), kLogDraftPrefix, serial_);
}

void History::load_newest() {
  auto [serial, file] = hub_.open_named(hub_->log_serial, kLogPrefix);
  Log log(std::move(file));
  log.require_whole();
  Tree tree = log.load_snapshot();
  for (Notification& missed : watches_.fire_between(tree_, tree)) {
    notifications_.push_back(std::move(missed));
  }
  serial_ = serial;
  log_ = std::move(log);
  tree_ = std::move(tree);
}

bool History::append(const Record& record, const std::function<bool()>& allowed) {
  Room room;
  while (true) {
    replay();
    if (!allowed()) return false;
    if (log_->shut_down()) {
      Room room_for_mark;
      static_cast<void>(try_append({.kind = RecordKind::kResume}, room_for_mark));
    } else if (try_append(record, room)) {
      replay();
      return true;
    }
  }
}

// One attempt, at the place where the last replay ended.
bool History::try_append(const Record& record, Room& room) {
  const Zxid zxid = tree_.last_zxid() + 1;
  const auto synced = static_cast<Zxid>(hub_->synced_zxid.load());
  if (synced < resumed_at_ || synced < zxid - kUnsyncedTransactionsMax) sync_job()();

  if (room.serial != serial_) {
    const std::optional<std::uint64_t> offset = log_->reserve(record);
    if (!offset) {
      roll_over(record);
      return false;
    }
    room = {serial_, *offset};
  }
  raise_to(hub_->attempted_zxid, zxid);
  if (!log_->publish(room.offset, record)) return false;
  hub_.ring();
  raise_to(hub_->announced_zxid, zxid);
  raise_to(hub_->published_zxid, zxid);
  return true;
}

void History::roll_over(const Record& waiting) {
  if (log_->peek().kind != Log::Next::Kind::kEnd) return;  // The swap is already lost.
  const std::uint64_t serial = hub_.draw_serial(serial_);
  const Log::Beginning beginning{
      .stamp = Stamp::make(SettingsView(hub_).read_clock().lab, hub_->last_event),
      .room = log_bytes_ + Log::room_for(waiting)};
  const std::optional<Log> successor = Log::create(hub_.folder(), serial, tree_, beginning);
  if (successor && !log_->seal(serial)) remove_file(successor->file().path());
}

Outcome History::commit(const Transaction& transaction) {
  Outcome outcome;
  const std::string payload = encode_transaction(transaction);
  append({.payload = payload}, [&] {
    outcome = tree_.check(transaction);
    return outcome.code == Code::kOk;
  });
  return outcome;
}

std::function<void()> History::sync_job() const {
  return [hub = hub_, file = log_->file(), zxid = static_cast<std::uint64_t>(tree_.last_zxid())] {
    if (hub->synced_zxid >= zxid) return;
    file.sync();
    raise_to(hub->synced_zxid, zxid);
  };
}

void History::mark_shutdown() {
  append({.kind = RecordKind::kShutdown}, [&] { return !log_->shut_down(); });
  sync_job()();
}

}  // namespace brokerlab::shm
