// The ledger's stored form. Each run of `produce`, `load` or `consume` appends to a file of its
// own, so two writers never share a file, and a killed one leaves at worst a last entry that is cut
// short. docs/topics-and-data.md has the layout.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "brokerd/base/event.h"
#include "brokerd/log/records.h"
#include "brokerd/seam/tap.h"
#include "brokerd/wire/error.h"

namespace brokerlab::lab {

inline constexpr std::string_view kLedgerMagic = "BLLG";
// Only a run that writes in transactions needs the second format.
inline constexpr int kLedgerVersion = 1;
inline constexpr int kTransactionalLedgerVersion = 2;
// How much of a value is stored, which is enough to name the record.
inline constexpr std::size_t kLabelBytesMax = 40;

struct RecordId {
  std::int64_t run = 0;    // Runs on a topic count from 1.
  std::int64_t index = 0;  // A run's writes count from 0.
  auto operator<=>(const RecordId&) const = default;
};
[[nodiscard]] std::string to_string(const RecordId& id);
[[nodiscard]] std::optional<RecordId> parse_record_id(std::string_view text);
[[nodiscard]] std::optional<RecordId> id_of_record(const Record& record);

enum class Tool : std::uint8_t { kProduce, kLoad, kConsume };

struct RunHeader {
  Tool tool = Tool::kProduce;
  std::int16_t acks = -1;
  bool idempotent = false;
  std::int64_t first_number = 0;   // If values are numbered, the first number. Otherwise 0.
  EventId event = EventId::kNone;  // The event that reports the run, if there is one.
  std::string group;               // The consumer group of its reader.
  std::string transactional_id;    // Empty unless it writes in transactions.
  bool operator==(const RunHeader&) const = default;
};

struct LedgerEntry {
  enum class Kind : std::uint8_t { kSent = 1, kAcked, kFailed, kRead, kTransaction };
  Kind kind = Kind::kSent;
  Instant time;                 // Kept to the microsecond.
  RecordId id;                  // For kRead, run 0 means a record that is not ours.
  std::int32_t partition = 0;   // kSent and kRead.
  Offset offset = kNoOffset;    // kAcked and kRead. With acks=0 there is none.
  BrokerId broker = kNoBroker;  // kAcked.
  Error error = Error::kNone;   // kFailed.
  std::string_view label;       // kSent, unless values are numbered. kTransaction: its name.
  bool operator==(const LedgerEntry&) const = default;
};

// An entry is stored as its differences from earlier entries, so the encoder and the decoder both
// keep this state.
struct LedgerPosition {
  RunHeader header;
  std::int64_t run = 0;
  std::int64_t sent = 0;
  std::int64_t microseconds = 0;
  std::int64_t acked_offset = 0;
  std::int64_t read_offset = 0;
  std::int64_t read_index = 0;
};

[[nodiscard]] std::string encode_run_header(const RunHeader& header);
void append_entry(std::string& out, LedgerPosition& position, const LedgerEntry& entry);

class RunDecoder {
 public:
  // Here and in `next`, damage or an unknown version throws std::runtime_error.
  RunDecoder(std::int64_t run, std::string_view bytes);

  [[nodiscard]] const RunHeader& header() const { return position_.header; }
  // Nothing at the end, or at an entry that was cut short.
  [[nodiscard]] std::optional<LedgerEntry> next();

 private:
  std::int64_t take_number();
  std::int64_t take_step(std::int64_t& last);
  std::string_view take_text();

  std::string_view rest_;
  bool cut_short_ = false;
  LedgerPosition position_;
};

}  // namespace brokerlab::lab
