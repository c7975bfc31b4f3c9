// The one file that every participant maps. It holds only single words, each of which changes
// atomically. Anything larger is in a file that one of these words names by its serial number.
#pragma once
#include <cstddef>
#include <optional>
#include <string>

#include "shm/format.h"
#include "shm/lab_time.h"
#include "shm/znode.h"

namespace brokerlab::shm {

inline constexpr std::uint64_t kFirstSerial = 1;

struct HubWords {
  Preamble preamble;  // The checksum is of `origin`.
  Instant origin;     // Lab time when this boot's files were made.
  std::atomic<std::uint32_t> bell;
  std::atomic<std::uint32_t> settled;  // 1 once this boot's folder is on disk and older ones gone.
  Word log_serial;                     // The newest log, or the one before it.
  Word settings_serial;
  Word last_serial;
  Word last_event;
  Word synced_zxid;     // The history up to here is on disk.
  Word attempted_zxid;  // Above announced_zxid, a writer may have died before it rang.
  Word announced_zxid;
  Word step_limit;      // No step has taken lab time past this many nanoseconds,
  Word speed_limit;     // and the clock has never been faster than this. Both are kept on disk.
  Word published_zxid;  // The history is at least this long.
  Word last_reported;   // See Controls::is_first_to_report.
  std::uint64_t unused;
  std::array<Word, kSessionsMax> deadlines;  // See session_table.h.
  std::array<Word, kSessionsMax> blames;
};
static_assert(offsetof(HubWords, bell) == 24 && offsetof(HubWords, log_serial) == 32 &&
              offsetof(HubWords, deadlines) == 128 && sizeof(HubWords) == 8320);

// A copy shares the mapping, and any thread may use one.
class Hub {
 public:
  // `folder` is that of one boot: see boot.h.
  [[nodiscard]] static Hub create(const std::string& folder, Instant origin);
  [[nodiscard]] static std::optional<Hub> open(const std::string& folder);

  HubWords* operator->() const { return words_; }
  [[nodiscard]] const std::string& folder() const { return folder_; }

  // For a new file's name: higher than `above` and than any drawn before, so no name is reused.
  [[nodiscard]] std::uint64_t draw_serial(std::uint64_t above) const;
  // Maps the file that `serial` names now, looking again if it is replaced meanwhile.
  struct Named {
    std::uint64_t serial;
    MappedFile file;
  };
  [[nodiscard]] Named open_named(const Word& serial, std::string_view prefix) const;

  // Maps a file of words that all participants share. A new one has its preamble, and then zeros.
  [[nodiscard]] MappedFile open_or_make(const std::string& path, std::string_view draft_prefix,
                                        std::string_view magic, std::size_t size) const;

  void ring() const;
  void sync() const { file_.sync(); }

 private:
  Hub(std::string folder, MappedFile file);

  std::string folder_;
  MappedFile file_;
  HubWords* words_;
};

}  // namespace brokerlab::shm
