#include "lab/classroom/answers/handed_files.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <optional>
#include <set>

#include "brokerd/base/text.h"
#include "lab/classroom/answers/archive.h"
#include "lab/classroom/answers/document.h"
#include "lab/cluster/files.h"
#include "lab/command/errors.h"
#include "lab/command/types.h"

namespace brokerlab::lab {
namespace {

// The mode of the path itself, without following a link. 0 if there is nothing there.
mode_t mode_of(const std::string& path) {
  struct stat status {};
  return ::lstat(path.c_str(), &status) == 0 ? status.st_mode : 0;
}

// What an operating system, an editor or a tool adds by itself. Any other name with a dot in front
// may be a student's, or that of an answer.
bool is_system_clutter(std::string_view name) {
  static const std::set<std::string_view> names = {
      "__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini",    ".directory", ".localized",
      ".git",     ".github",   ".gitkeep",  ".gitattributes", ".gitignore", ".hg",
      ".svn",     ".idea",     ".vscode",   ".venv",          ".cache",     ".ipynb_checkpoints"};
  return names.contains(name) || name.starts_with("._") || name.starts_with("~$") ||
         name.starts_with(".~lock.") || name.starts_with(".#") ||
         (name.starts_with('.') && name.ends_with(".swp"));
}

// The folder in which the path's first piece of clutter is, or nothing if it has none.
std::optional<std::string> folder_of_clutter(const std::string& path) {
  std::string folder;
  for (const std::string_view name : split(path, '/')) {
    if (is_system_clutter(name)) return folder;
    folder.append(name).append("/");
  }
  return std::nullopt;
}

// Unlike a BadUsage, it is not the problem of one file.
struct TooMuchHandedIn : std::exception {};

class HandedFileSearch {
 public:
  HandedFileSearch(const std::vector<std::string>& own_paths, Console& console)
      : own_paths_(own_paths), console_(console) {}

  void add_folder(const std::string& folder, const std::string& prefix) {
    add_place(prefix);
    for (const std::string& name : list_folder(folder)) {
      const std::string path = fmt::format("{}/{}", folder, name);
      const mode_t mode = mode_of(path);
      if (is_system_clutter(name) ||
          (!S_ISLNK(mode) && std::ranges::count(own_paths_, absolute_path(path)) > 0)) {
        continue;
      }
      if (!S_ISDIR(mode)) {
        add_file(path, prefix + name, prefix + name + "/");
        continue;
      }
      noting_problems(prefix + name, [&] { add_folder(path, prefix + name + "/"); });
    }
  }

  // If it is an archive, the paths of its entries begin with `prefix`.
  void add_file(const std::string& path, const std::string& name, const std::string& prefix) {
    noting_problems(name, [&] {
      // If we followed a link, the reason for a failure could quote one of the teacher's own files.
      if (!S_ISREG(mode_of(path))) {
        throw BadUsage("It is a link or a special file, and was not read.");
      }
      if (has_archive_ending(name)) return add_archive({.path = path}, prefix);
      const std::string bytes = read_file(path, kHandedFileBytesMax + 1).value_or("");
      if (bytes.size() > kHandedFileBytesMax) {
        throw BadUsage(
            fmt::format("A file may have at most {}.", format_size(kHandedFileBytesMax)));
      }
      add({name, text_of_document(name, bytes)});
    });
  }

  std::vector<HandedFile> files;

 private:
  void add_place(const std::string& folder) {
    if (!folder.empty() && places_.insert(folder).second) add({.path = folder, .is_folder = true});
  }

  // If `read` fails, all that it has added is replaced by one file that names the cause.
  void noting_problems(const std::string& name, const std::function<void()>& read) {
    const std::size_t files_before = files.size();
    try {
      read();
    } catch (const Interrupted&) {
      throw;
    } catch (const std::runtime_error& error) {
      files.resize(files_before);
      add({name, "", error.what()});
    }
  }

  // An archive on the disk may be a download, which may hold a student's own archive.
  void add_archive(const ArchiveSource& source, const std::string& prefix) {
    const bool is_inner = source.path.empty();
    const std::size_t files_before = files.size();
    const auto take = [&](const ArchiveEntry& entry) {
      const std::string name = prefix + entry.path;
      if (is_inner) count_work(entry.bytes.size());
      noting_problems(name, [&] {
        if (!entry.problem.empty()) throw BadUsage(entry.problem);
        if (!has_archive_ending(name)) return add({name, text_of_document(name, entry.bytes)});
        if (is_inner) throw BadUsage("It is an archive inside two others, and was not opened.");
        add_archive({.bytes = entry.bytes}, name + "/");
      });
    };
    const auto is_worth_reading = [&](const std::string& path) {
      const std::optional<std::string> folder = folder_of_clutter(path);
      if (folder && folder->size() <= kHandedPathBytesMax) add_place(prefix + *folder);
      return !folder;
    };
    read_archive(source, is_inner ? kInnerArchiveLimits : kDownloadLimits, is_worth_reading, take);
    if (std::all_of(files.begin() + static_cast<long>(files_before), files.end(),
                    [](const HandedFile& file) { return file.is_folder; })) {
      throw BadUsage("It is an archive with no files.");
    }
  }

  void count_work(std::size_t bytes) {
    inner_bytes_ += bytes;
    if (inner_bytes_ > kDownloadLimits.unpacked_bytes) throw TooMuchHandedIn();
  }

  void add(HandedFile file) {
    if (console_.interrupted()) throw Interrupted();
    text_bytes_ += file.text.size();
    if (files.size() == kHandedFilesMax || text_bytes_ > kHandedTextBytesMax)
      throw TooMuchHandedIn();
    files.push_back(std::move(file));
  }

  const std::vector<std::string>& own_paths_;
  Console& console_;
  std::set<std::string> places_;
  std::size_t text_bytes_ = 0;
  std::size_t inner_bytes_ = 0;  // What students' own archives have unpacked to.
};

}  // namespace

std::vector<HandedFile> read_handed_files(const std::vector<std::string>& paths,
                                          const std::vector<std::string>& own_paths,
                                          Console& console) {
  HandedFileSearch search(own_paths, console);
  const bool is_single = paths.size() == 1;
  try {
    for (const std::string& path : paths) {
      if (mode_of(path) == 0) throw BadUsage("There is no file or folder " + in_quotes(path) + ".");
      const std::string prefix = is_single ? "" : path + (path.ends_with('/') ? "" : "/");
      if (S_ISDIR(mode_of(path + "/")) && (is_single || !S_ISLNK(mode_of(path)))) {
        search.add_folder(path, prefix);
      } else {
        search.add_file(path, path, prefix);
      }
    }
  } catch (const TooMuchHandedIn&) {
    throw BadUsage(fmt::format(
        "One `grade` reads at most {} files, {} of text and {} from students' own archives. Name "
        "a smaller folder, or unpack the download and grade it in parts.",
        kHandedFilesMax, format_size(kHandedTextBytesMax),
        format_size(kDownloadLimits.unpacked_bytes)));
  }
  return std::move(search.files);
}

}  // namespace brokerlab::lab
