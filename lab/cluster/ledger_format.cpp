#include "lab/cluster/ledger_format.h"

#include <fmt/core.h>

#include <stdexcept>

#include "brokerd/base/text.h"

namespace brokerlab::lab {
namespace {

using EntryKind = LedgerEntry::Kind;

constexpr std::size_t kZeroTailBytesMin = 64;
// This limit keeps durations from overflowing.
constexpr std::int64_t kStoredMicrosecondsMax = INT64_MAX / 4000;

// Seven bits a byte, the lowest first, with the sign in the lowest bit of all.
void put_number(std::string& out, std::int64_t number) {
  const auto bits = static_cast<std::uint64_t>(number) << 1;
  std::uint64_t rest = number < 0 ? ~bits : bits;
  do {
    out.push_back(static_cast<char>((rest & 0x7f) | (rest > 0x7f ? 0x80 : 0)));
    rest >>= 7;
  } while (rest != 0);
}

void put_step(std::string& out, std::int64_t& last, std::int64_t number) {
  put_number(out, number - last);
  last = number;
}

void put_text(std::string& out, std::string_view text) {
  put_number(out, std::ssize(text));
  out += text;
}

[[noreturn]] void throw_damaged_ledger() { throw std::runtime_error("it is damaged"); }

}  // namespace

std::string to_string(const RecordId& id) { return fmt::format("{}:{}", id.run, id.index); }

std::optional<RecordId> parse_record_id(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto run = parse_integer(text.substr(0, colon));
  const auto index = parse_integer(text.substr(colon + 1));
  if (!run || !index || *run < 1 || *index < 0) return std::nullopt;
  return RecordId{*run, *index};
}

std::optional<RecordId> id_of_record(const Record& record) {
  for (const Record::Header& header : record.headers) {
    if (header.name == kRecordIdHeader) return parse_record_id(header.value.value_or(""));
  }
  return std::nullopt;
}

std::string encode_run_header(const RunHeader& header) {
  std::string out(kLedgerMagic);
  const bool is_transactional = !header.transactional_id.empty();
  put_number(out, is_transactional ? kTransactionalLedgerVersion : kLedgerVersion);
  put_number(out, raw(header.tool));
  put_number(out, header.acks);
  put_number(out, header.idempotent ? 1 : 0);
  put_number(out, header.first_number);
  put_number(out, static_cast<std::int64_t>(header.event));
  put_text(out, header.group);
  if (is_transactional) put_text(out, header.transactional_id);
  return out;
}

void append_entry(std::string& out, LedgerPosition& position, const LedgerEntry& entry) {
  out.push_back(static_cast<char>(entry.kind));
  put_step(out, position.microseconds,
           entry.time.time_since_epoch() / std::chrono::microseconds(1));
  switch (entry.kind) {
    case EntryKind::kSent:
      ++position.sent;
      put_number(out, entry.partition);
      if (position.header.first_number == 0) put_text(out, entry.label.substr(0, kLabelBytesMax));
      break;
    case EntryKind::kAcked:
      put_number(out, position.sent - entry.id.index);
      put_number(out, raw(entry.broker));
      put_step(out, position.acked_offset, raw(entry.offset));
      break;
    case EntryKind::kFailed:
      put_number(out, position.sent - entry.id.index);
      put_number(out, raw(entry.error));
      break;
    case EntryKind::kRead:
      put_number(out, entry.partition);
      put_step(out, position.read_offset, raw(entry.offset));
      put_number(out, entry.id.run);
      put_step(out, position.read_index, entry.id.index);
      break;
    case EntryKind::kTransaction:
      put_text(out, entry.label);
      break;
  }
}

RunDecoder::RunDecoder(std::int64_t run, std::string_view bytes) : position_{.run = run} {
  // A crash of the host can leave zeros where the last entries were. No intact file ends in this
  // many zeros.
  const std::size_t before_zeros = bytes.find_last_not_of('\0') + 1;
  if (before_zeros == 0 || bytes.size() - before_zeros >= kZeroTailBytesMin) {
    bytes = bytes.substr(0, before_zeros);
  }
  if (kLedgerMagic.starts_with(bytes)) return;  // The file's writer has only just created it.
  if (!bytes.starts_with(kLedgerMagic)) throw std::runtime_error("it is not a ledger");
  rest_ = bytes.substr(kLedgerMagic.size());
  const std::int64_t version = take_number();
  if (version != kLedgerVersion && version != kTransactionalLedgerVersion) {
    throw std::runtime_error(fmt::format("it has format {}, and this ctl reads formats up to {}",
                                         version, kTransactionalLedgerVersion));
  }
  position_.header = {.tool = static_cast<Tool>(take_number()),
                      .acks = static_cast<std::int16_t>(take_number()),
                      .idempotent = take_number() != 0,
                      .first_number = take_number(),
                      .event = static_cast<EventId>(take_number()),
                      .group = std::string(take_text())};
  if (version == kTransactionalLedgerVersion) position_.header.transactional_id = take_text();
}

std::optional<LedgerEntry> RunDecoder::next() {
  if (cut_short_ || rest_.empty()) return std::nullopt;
  LedgerEntry entry{.kind = static_cast<EntryKind>(rest_.front()), .id = {position_.run}};
  rest_.remove_prefix(1);
  const std::int64_t microseconds = take_step(position_.microseconds);
  if (microseconds < 0 || microseconds > kStoredMicrosecondsMax) throw_damaged_ledger();
  entry.time = Instant(std::chrono::microseconds(microseconds));
  std::int64_t writes_ago = 1;
  switch (entry.kind) {
    case EntryKind::kSent:
      ++position_.sent;
      entry.partition = static_cast<std::int32_t>(take_number());
      if (header().first_number == 0) entry.label = take_text();
      break;
    case EntryKind::kAcked:
      writes_ago = take_number();
      entry.broker = static_cast<BrokerId>(take_number());
      entry.offset = Offset{take_step(position_.acked_offset)};
      break;
    case EntryKind::kFailed:
      writes_ago = take_number();
      entry.error = static_cast<Error>(take_number());
      break;
    case EntryKind::kRead:
      entry.partition = static_cast<std::int32_t>(take_number());
      entry.offset = Offset{take_step(position_.read_offset)};
      entry.id = {take_number(), take_step(position_.read_index)};
      break;
    case EntryKind::kTransaction:
      if (header().transactional_id.empty()) throw_damaged_ledger();
      entry.label = take_text();
      break;
    default:
      throw_damaged_ledger();
  }
  if (cut_short_) return std::nullopt;
  if (entry.kind == EntryKind::kRead || entry.kind == EntryKind::kTransaction) return entry;
  if (writes_ago < 1 || writes_ago > position_.sent || entry.partition < 0) throw_damaged_ledger();
  entry.id.index = position_.sent - writes_ago;
  return entry;
}

std::int64_t RunDecoder::take_number() {
  std::uint64_t bits = 0;
  for (std::size_t used = 0; used < rest_.size(); ++used) {
    if (7 * used >= 64) throw_damaged_ledger();
    const std::uint64_t byte = static_cast<unsigned char>(rest_[used]);
    bits |= (byte & 0x7f) << (7 * used);
    if (byte > 0x7f) continue;
    rest_.remove_prefix(used + 1);
    return static_cast<std::int64_t>((bits & 1) != 0 ? ~(bits >> 1) : bits >> 1);
  }
  cut_short_ = true;
  return 0;
}

std::int64_t RunDecoder::take_step(std::int64_t& last) {
  if (__builtin_add_overflow(last, take_number(), &last)) throw_damaged_ledger();
  return last;
}

std::string_view RunDecoder::take_text() {
  const std::int64_t size = take_number();
  if (size < 0) throw_damaged_ledger();
  if (size > std::ssize(rest_)) cut_short_ = true;
  const std::string_view text = rest_.substr(0, size);
  rest_.remove_prefix(text.size());
  return text;
}

}  // namespace brokerlab::lab
