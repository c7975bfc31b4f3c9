// One generation of the registry's log: a snapshot, and a chain of the records that followed it.
//
// A writer reserves space, fills it, and publishes it with one compare-and-swap on the link of the
// last record. Killed or stopped before that, it has only wasted space. The same swap can instead
// seal the log, naming its successor.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "shm/encoding.h"
#include "shm/format.h"
#include "shm/tree.h"

namespace brokerlab::shm {

inline constexpr std::string_view kLogPrefix = "log.";
inline constexpr std::string_view kLogDraftPrefix = "log-draft.";

// How far the lab had got when a log was begun, for recovery from a crash of the host.
struct Stamp {
  Instant lab_time;
  Duration wall_time{};  // Since 1970.
  std::uint64_t last_event = 0;

  [[nodiscard]] static Stamp make(Instant lab_time, std::uint64_t last_event);
};

// Each record takes a zxid. The two marks change nothing in the tree.
enum class RecordKind : std::uint32_t {
  kTransaction = 1,
  kShutdown,  // A log that ends in this has lost nothing,
  kResume,    // because this follows it to the disk before any transaction may.
};

struct Record {
  RecordKind kind = RecordKind::kTransaction;
  std::string_view payload;
  std::uint32_t version = kLogVersion;  // Of the payload's layout.
};

// Replays one record. False, with the tree unchanged, if it does not fit the tree.
[[nodiscard]] bool apply_record(const Record& record, Tree& tree,
                                std::vector<Notification>& changes);

// A reader's place in one log, which is also where it would append.
class Log {
 public:
  struct Beginning {
    Stamp stamp;
    bool shut_down = false;  // As if the snapshot ended in a kShutdown mark.
    std::size_t room = 0;    // For records. There is always at least as much as the snapshot takes.
  };
  // The file is on disk before it has its name, so a log that is not whole has been damaged.
  // Nothing, if a newer generation has removed the draft.
  [[nodiscard]] static std::optional<Log> create(const std::string& folder, std::uint64_t serial,
                                                 const Tree& tree, const Beginning& beginning);
  explicit Log(MappedFile file);  // Refuses a damaged header.

  [[nodiscard]] const MappedFile& file() const { return file_; }
  [[nodiscard]] Stamp stamp() const;
  [[nodiscard]] Tree load_snapshot() const;
  void require_whole() const;

  [[nodiscard]] Zxid zxid() const { return zxid_; }  // Of the last record passed.
  [[nodiscard]] bool shut_down() const { return shut_down_; }

  struct Next {
    enum class Kind { kEnd, kRecord, kSeal, kDamage };
    Kind kind = Kind::kEnd;
    Record record;
    std::uint64_t target = 0;  // The record's offset, or the successor's serial.
  };
  [[nodiscard]] Next peek() const;
  void pass(const Next& next);

  // The offset of room for a record. Once one does not fit none does, so that a stream of small
  // records cannot keep winning against the writer that is rolling the log over.
  // A log of an older version has no room at all, so the first write moves the tree to a new one.
  [[nodiscard]] std::optional<std::uint64_t> reserve(const Record& record);
  // Each is false if this reader is no longer at the end. Reserved room may then be used again.
  [[nodiscard]] bool publish(std::uint64_t offset, const Record& record);
  [[nodiscard]] bool seal(std::uint64_t successor);

  [[nodiscard]] static std::size_t room_for(const Record& record);

 private:
  [[nodiscard]] std::uint32_t version() const { return file_.at<Preamble>(0).version; }
  [[nodiscard]] bool swap_link(std::uint64_t link);

  MappedFile file_;
  std::uint64_t records_begin_;
  std::uint64_t records_end_;  // No record passed reaches beyond it.
  std::uint64_t link_offset_;  // Of the word that leads to the next record.
  Zxid zxid_;
  bool shut_down_;
};

}  // namespace brokerlab::shm
