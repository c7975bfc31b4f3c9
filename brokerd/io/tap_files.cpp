#include "brokerd/io/tap_files.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <system_error>

#include "brokerd/io/tap_words.h"

namespace brokerlab::io {
namespace {

constexpr std::string_view kTapMagic = "BLAB-TAP";
constexpr std::size_t kFirstTapFileBytes = 4096;

// `kind` is in a note's last word, which is written last. So a note that has a kind is whole.
static_assert(sizeof(TapNote) == 64 && offsetof(TapNote, from) == 24 &&
              offsetof(TapNote, began) == 40 && offsetof(TapNote, kind) == 60);

std::size_t notes_in(const shm::MappedFile& file) {
  return (file.size() - kTapHeaderBytes) / sizeof(TapNote);
}

std::size_t place_of_note(std::size_t index) { return kTapHeaderBytes + index * sizeof(TapNote); }

// A closed descriptor if another process holds the lock.
Descriptor try_to_lock(const std::string& path) {
  Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  const flock whole_file{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (file.is_open() && ::fcntl(file.get(), F_OFD_SETLK, &whole_file) == 0) return file;
  if (file.is_open() && errno == EAGAIN) return Descriptor();
  throw std::system_error(errno, std::generic_category(), "cannot lock " + path);
}

}  // namespace

TapFiles::TapFiles(const LabFolder& lab, BrokerId self, Clock& clock, Process& process)
    : Tap(self, clock),
      folder_(lab.tap()),
      id_(self),
      prefix_(actor_name(self) + '.'),
      process_(process) {}

bool TapFiles::is_outside(std::string_view client_id) const { return client_id != kClientId; }

void TapFiles::store(std::size_t number, const TapNote& note) {
  if (number >= room_) add_file();
  for (const shm::MappedFile& file : files_) {
    if (number < notes_in(file)) return store_words(file, place_of_note(number), note);
    number -= notes_in(file);
  }
}

// It gets its name once it has its preamble, so a reader never meets half a file.
void TapFiles::add_file() {
  try {
    shm::make_folder(folder_);
    shm::MappedFile file =
        draft_tap_file(folder_, prefix_ + "new", kFirstTapFileBytes << files_.size(), kTapMagic);
    const std::vector<std::int64_t> taken = shm::numbers_in(folder_, prefix_);
    const std::int64_t serial = taken.empty() ? 1 : std::ranges::max(taken) + 1;
    (void)file.rename(shm::numbered_path(folder_, prefix_, serial));
    room_ += notes_in(file);
    files_.push_back(std::move(file));
  } catch (const std::runtime_error& error) {
    halt(error);
  }
}

// A broker's next process goes on with the same files, so restarts do not make the tap grow. But a
// paused process may still hold them, and then the new one takes files with a higher number.
void TapFiles::take_over_files() {
  shm::make_folder(folder_);
  for (int number = 1; !lock_.is_open(); ++number) {
    owner_ = fmt::format("{}.{}", id_, number);
    lock_ = try_to_lock(shm::path_in(folder_, "lock-" + owner_));
  }
}

ClientBook& TapFiles::client_book() {
  if (book_) return *book_;
  try {
    take_over_files();
    return book_.emplace(client_file_.emplace(folder_, owner_), *this);
  } catch (const std::runtime_error& error) {
    halt(error);
  }
}

void TapFiles::StoredBook::on_change(std::optional<std::size_t> run) {
  try {
    file_.store(run);
  } catch (const std::runtime_error& error) {
    tap_.halt(error);
  }
}

// No count depends on the trace, so a broker that cannot keep one runs without it.
void TapFiles::store_trace(TraceEntry& entry) {
  if (trace_file_) return trace_file_->store(entry);
  if (cannot_trace_) return;
  try {
    take_over_files();
    trace_file_.emplace(folder_, owner_).store(entry);
  } catch (const std::runtime_error&) {
    cannot_trace_ = true;
  }
}

void TapFiles::halt(const std::runtime_error& error) {
  // The message about a damaged file names its own remedy.
  const bool is_refusal = dynamic_cast<const std::system_error*>(&error) != nullptr;
  process_.halt(fmt::format("The broker halts: {}{}", error.what(),
                            is_refusal ? ". Make room, and start it again." : ""));
  std::abort();  // A real process has ended by now.
}

std::vector<TapNote> read_tap(const LabFolder& lab, const Uuid& subject) {
  std::vector<TapNote> notes;
  for (const std::string& name : shm::names_in(lab.tap(), "broker-")) {
    const auto file = open_tap_file(shm::path_in(lab.tap(), name), kTapMagic);
    for (std::size_t index = 0; file && index < notes_in(*file); ++index) {
      const auto note = load_words<TapNote>(*file, place_of_note(index));
      if (note.kind != TapNote::Kind{} && note.subject == subject) notes.push_back(note);
    }
  }
  return notes;
}

}  // namespace brokerlab::io
