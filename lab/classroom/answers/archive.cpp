#include "lab/classroom/answers/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <memory>

#include "brokerd/base/text.h"
#include "lab/command/errors.h"
#include "lab/command/types.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kArchiveBlockBytes = 65'536;
constexpr int kDamagedEntriesMax = 100;

// libarchive gives names in the encoding of the thread's locale. In the default locale it cannot
// give a name with an accent at all.
class Utf8Locale {
 public:
  Utf8Locale() : own_(::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), before_(::uselocale(own_)) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    ::uselocale(before_);
    if (own_ != nullptr) ::freelocale(own_);
  }

 private:
  locale_t own_;
  locale_t before_;
};

class ArchiveReader {
 public:
  ArchiveReader(const ArchiveSource& source, const ArchiveLimits& limits)
      : source_(source), limits_(limits) {
    open();
  }

  // Returns null at the end.
  archive_entry* next() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) return nullptr;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) throw_damaged();
    if (++entries_ > limits_.entries) {
      throw BadUsage(fmt::format("An archive may have at most {} entries.", limits_.entries));
    }
    // A tar archive must unpack even an entry that we pass over.
    if (!is_zip()) count_unpacked(std::max<la_int64_t>(archive_entry_size(entry), 0));
    return entry;
  }

  // The size in an entry's header may be a lie, so we count the bytes as they come.
  void read_bytes(ArchiveEntry& entry) {
    std::array<char, kArchiveBlockBytes> block{};
    while (entry.bytes.size() <= kHandedFileBytesMax) {
      const la_ssize_t size = archive_read_data(archive_.get(), block.data(), block.size());
      if (size == 0) return;
      if (size < 0) {
        entry.problem = fmt::format("It cannot be unpacked ({}).", last_error());
        return go_on_after_damage();
      }
      if (is_zip()) count_unpacked(size);
      entry.bytes.append(block.data(), size);
    }
    entry.problem = too_big();
  }

  static std::string too_big() {
    return fmt::format("A file may have at most {}.", format_size(kHandedFileBytesMax));
  }

 private:
  void open() {
    archive_.reset(archive_read_new());
    // Unlike the streaming reader, this one notices a download that was cut short.
    archive_read_support_format_zip_seekable(archive_.get());
    archive_read_support_format_tar(archive_.get());
    archive_read_support_filter_gzip(archive_.get());
    const int status =
        source_.path.empty()
            ? archive_read_open_memory(archive_.get(), source_.bytes.data(), source_.bytes.size())
            : archive_read_open_filename(archive_.get(), source_.path.c_str(), kArchiveBlockBytes);
    if (status != ARCHIVE_OK) throw_damaged();
  }

  // libarchive gives up at damaged data, but in a zip the other students' files are still whole.
  void go_on_after_damage() {
    if (!is_zip() || ++damaged_entries_ > kDamagedEntriesMax) throw_damaged();
    open();
    for (std::size_t left = std::exchange(entries_, 0); left > 0; --left) next();
  }

  [[nodiscard]] bool is_zip() const {
    return (archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
  }

  void count_unpacked(std::size_t bytes) {
    if (bytes > limits_.unpacked_bytes - unpacked_bytes_) {
      throw BadUsage(fmt::format("An archive may unpack to at most {}.",
                                 format_size(static_cast<std::int64_t>(limits_.unpacked_bytes))));
    }
    unpacked_bytes_ += bytes;
  }

  [[nodiscard]] std::string last_error() const {
    const char* const text = archive_error_string(archive_.get());
    return printable(trim(text != nullptr ? text : "no cause is known"));
  }

  [[noreturn]] void throw_damaged() const {
    throw BadUsage(
        fmt::format("It is a damaged archive, or its download was cut short ({}).", last_error()));
  }

  const ArchiveSource& source_;
  ArchiveLimits limits_;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{nullptr, archive_read_free};
  std::size_t entries_ = 0;
  std::size_t unpacked_bytes_ = 0;
  int damaged_entries_ = 0;
};

std::string path_in_archive(archive_entry* entry) {
  const char* const name = archive_entry_pathname(entry);
  if (name == nullptr) return "(a file with an unreadable name)";
  std::string path = name;
  std::ranges::replace(path, '\\', '/');  // As some programs on Windows write it.
  while (path.starts_with("./")) path.erase(0, 2);
  return path;
}

// Returns an empty text if the entry may be read.
std::string objection_to_entry(archive_entry* entry, const std::string& path) {
  if (archive_entry_pathname(entry) == nullptr) {
    return "Its name is not UTF-8, or this system lacks the locale C.UTF-8. Unpack the archive, "
           "and grade the folder.";
  }
  if (path.size() > kHandedPathBytesMax) {
    return fmt::format("A path may have at most {} bytes.", kHandedPathBytesMax);
  }
  if (path.starts_with('/') || std::ranges::count(split(path, '/'), "..") > 0) {
    return "Its path leads out of the archive, so it was not read.";
  }
  if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr) {
    return "It is a link or a special file, and was not read.";
  }
  if (archive_entry_is_encrypted(entry) != 0) return "It is protected by a password.";
  const bool is_too_big = archive_entry_size(entry) > static_cast<la_int64_t>(kHandedFileBytesMax);
  return is_too_big ? ArchiveReader::too_big() : "";
}

}  // namespace

bool has_archive_ending(std::string_view name) {
  const std::string lowered = lower_case(name);
  return lowered.ends_with(".zip") || lowered.ends_with(".tar") || lowered.ends_with(".tar.gz") ||
         lowered.ends_with(".tgz");
}

void read_archive(const ArchiveSource& source, const ArchiveLimits& limits,
                  const std::function<bool(const std::string&)>& wanted,
                  const std::function<void(ArchiveEntry)>& take) {
  const Utf8Locale locale;
  ArchiveReader reader(source, limits);
  while (archive_entry* const header = reader.next()) {
    const std::string path = path_in_archive(header);
    if (archive_entry_filetype(header) == AE_IFDIR || !wanted(path)) continue;
    ArchiveEntry entry{.path = path.substr(0, kHandedPathBytesMax),
                       .problem = objection_to_entry(header, path)};
    if (entry.problem.empty()) reader.read_bytes(entry);
    take(std::move(entry));
  }
}

}  // namespace brokerlab::lab
