// One actor's journal: a file of JSON lines. Each entry is one append, so several processes may
// share a file, and a kill loses nothing that was recorded. On a full disk entries are lost, but
// the process continues. At kJournalBytesMax the file becomes NAME.jsonl.1, replacing the one
// before.
#pragma once
#include <cstdint>
#include <string>

#include "brokerd/base/event.h"
#include "brokerd/io/lab_folder.h"
#include "shm/controls.h"
#include "shm/registry.h"

namespace brokerlab::io {

inline constexpr std::int64_t kJournalBytesMax = std::int64_t{16} << 20;

class JournalFile {
 public:
  JournalFile(const LabFolder& lab, std::string actor, shm::Controls& controls);
  JournalFile(const JournalFile&) = delete;
  JournalFile& operator=(const JournalFile&) = delete;
  ~JournalFile();

  // Gives the event an id and the present time.
  JournalEntry record(Event event);
  // Records this on behalf of the registry, which has no process of its own.
  JournalEntry record(const shm::Expiry& expiry);

 private:
  void append(const JournalEntry& entry);
  void rotate();

  std::string path_;
  std::string actor_;
  shm::Controls& controls_;
  int descriptor_ = -1;
};

}  // namespace brokerlab::io
