#include "lab/cluster/ledger.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "brokerd/base/text.h"

namespace brokerlab::lab {
namespace {

constexpr std::string_view kRunSuffix = ".ledger";

std::string run_path(const std::string& folder, std::int64_t run) {
  return fmt::format("{}/{}{}", folder, run, kRunSuffix);
}

std::vector<std::int64_t> run_numbers(const std::string& folder) {
  std::vector<std::int64_t> numbers;
  for (const std::string& name : list_folder(folder)) {
    if (!name.ends_with(kRunSuffix)) continue;
    const auto number = parse_integer(name.substr(0, name.size() - kRunSuffix.size()));
    if (number && *number > 0) numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

bool is_locked(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file.is_open() && ::flock(file.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

void decode_run(const std::string& folder, std::int64_t run,
                const std::function<void(RunDecoder&)>& use) {
  const std::string path = run_path(folder, run);
  const std::string bytes = read_file(path).value_or("");
  try {
    RunDecoder decoder(run, bytes);
    use(decoder);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("Cannot read {}: {}. Delete it to go on without its writes.", printable(path),
                    error.what()));
  }
}

void apply_entry(LedgerRun& run, const LedgerEntry& entry) {
  if (entry.kind == LedgerEntry::Kind::kRead) return;
  if (entry.kind == LedgerEntry::Kind::kTransaction) {
    run.transactions[std::ssize(run.writes)] = entry.label;
    return;
  }
  if (entry.kind == LedgerEntry::Kind::kSent) {
    run.writes.push_back({.sent_at = entry.time, .partition = entry.partition});
    if (run.header.first_number == 0) run.labels.emplace_back(entry.label);
    return;
  }
  LedgerWrite& write = run.writes[entry.id.index];
  write.fate = entry.kind == LedgerEntry::Kind::kAcked ? Fate::kAcked : Fate::kFailed;
  write.settled_at = entry.time;
  write.offset = entry.offset;
  write.error = entry.error;
  write.broker = static_cast<std::uint8_t>(entry.broker);
}

LedgerRun read_run(const std::string& folder, std::int64_t number) {
  // We test the lock before we read, because once the lock is gone the file is complete.
  LedgerRun run{.open = is_locked(run_path(folder, number))};
  Instant last_sign_of_life;
  decode_run(folder, number, [&](RunDecoder& decoder) {
    run.header = decoder.header();
    while (const auto entry = decoder.next()) {
      apply_entry(run, *entry);
      last_sign_of_life = entry->time;
    }
  });
  for (LedgerWrite& write : run.writes) {
    if (run.open || write.fate != Fate::kPending) continue;
    write.fate = Fate::kFailed;
    write.settled_at = last_sign_of_life;
  }
  return run;
}

}  // namespace

std::string ledger_folder(const std::string& lab_folder, const Uuid& topic) {
  return lab_folder + "/clients/ledgers/" + to_string(topic);
}

LedgerWriter::LedgerWriter(const std::string& folder, const RunHeader& header)
    : position_{.header = header}, unwritten_(encode_run_header(header)) {
  make_folder(folder, 2);
  const std::vector<std::int64_t> taken = run_numbers(folder);
  position_.run = taken.empty() ? 0 : taken.back();
  while (!file_.is_open()) {
    path_ = run_path(folder, ++position_.run);
    file_ = Descriptor(::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!file_.is_open() && errno != EEXIST) throw_system_error("create", path_);
  }
  if (::flock(file_.get(), LOCK_EX) != 0) throw_system_error("lock", path_);
  flush();
}

RecordId LedgerWriter::sent(Instant now, std::int32_t partition, std::string_view value) {
  const RecordId id{position_.run, position_.sent};
  append_entry(unwritten_, position_,
               {LedgerEntry::Kind::kSent, now, id, partition, kNoOffset, kNoBroker, {}, value});
  return id;
}

void LedgerWriter::acked(Instant now, std::int64_t index, BrokerId broker, Offset offset) {
  append_entry(unwritten_, position_,
               {LedgerEntry::Kind::kAcked, now, {position_.run, index}, 0, offset, broker});
}

void LedgerWriter::failed(Instant now, std::int64_t index, Error error) {
  append_entry(unwritten_, position_,
               {.kind = LedgerEntry::Kind::kFailed,
                .time = now,
                .id = {position_.run, index},
                .error = error});
}

void LedgerWriter::read(Instant now, std::int32_t partition, Offset offset,
                        std::optional<RecordId> id) {
  append_entry(unwritten_, position_,
               {LedgerEntry::Kind::kRead, now, id.value_or(RecordId{}), partition, offset});
}

void LedgerWriter::transaction(Instant now, std::int64_t producer_id, std::int16_t epoch,
                               std::int64_t serial) {
  const std::string name = fmt::format("{}:{}:{}", producer_id, epoch, serial);
  append_entry(unwritten_, position_,
               {.kind = LedgerEntry::Kind::kTransaction, .time = now, .label = name});
}

void LedgerWriter::own_transaction(Instant now) {
  const std::string name = to_string(RecordId{position_.run, position_.sent});
  append_entry(unwritten_, position_,
               {.kind = LedgerEntry::Kind::kTransaction, .time = now, .label = name});
}

void LedgerWriter::flush() {
  while (!unwritten_.empty()) {
    const ssize_t size = ::write(file_.get(), unwritten_.data(), unwritten_.size());
    if (size < 0) throw_system_error("write", path_);
    unwritten_.erase(0, size);
  }
}

std::string LedgerRun::value(std::int64_t index) const {
  return header.first_number == 0 ? labels.at(index) : std::to_string(header.first_number + index);
}

const std::string* LedgerRun::transaction_of(std::int64_t index) const {
  const auto later = transactions.upper_bound(index);
  return later == transactions.begin() ? nullptr : &std::prev(later)->second;
}

Ledger read_ledger(const std::string& folder) {
  Ledger ledger;
  for (const std::int64_t number : run_numbers(folder)) ledger[number] = read_run(folder, number);
  return ledger;
}

void for_each_entry(const std::string& folder,
                    const std::function<void(const RunHeader&, const LedgerEntry&)>& visit) {
  for (const std::int64_t number : run_numbers(folder)) {
    decode_run(folder, number, [&](RunDecoder& decoder) {
      while (const auto entry = decoder.next()) visit(decoder.header(), *entry);
    });
  }
}

std::int64_t next_value_number(const std::string& folder) {
  std::int64_t next = 1;
  for_each_entry(folder, [&](const RunHeader& header, const LedgerEntry& entry) {
    if (entry.kind != LedgerEntry::Kind::kSent || header.first_number == 0) return;
    next = std::max(next, header.first_number + entry.id.index + 1);
  });
  return next;
}

}  // namespace brokerlab::lab
