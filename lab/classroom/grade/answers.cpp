#include "lab/classroom/grade/answers.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/classroom/grade/limits.h"
#include "lab/cluster/files.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kSkippedNamedMax = 8;

// The mode of the path itself, without following a link. 0 if there is nothing there.
mode_t mode_of(const std::string& path) {
  struct stat status {};
  return ::lstat(path.c_str(), &status) == 0 ? status.st_mode : 0;
}

struct AnswerSearch {
  std::string exercise;
  std::vector<Submission> found;
  std::vector<std::string> skipped;

  void search(const std::string& folder, const std::string& prefix) {
    for (const std::string& name : list_folder(folder)) {
      const std::string path = fmt::format("{}/{}", folder, name);
      const mode_t mode = mode_of(path);
      if (name.starts_with('.') || (S_ISREG(mode) && absolute_path(path) == exercise)) continue;
      if (S_ISDIR(mode)) {
        search_if_open(path, prefix + name);
      } else if (lower_case(name).ends_with(".lab") || lower_case(name).ends_with(".txt")) {
        found.push_back({prefix + name, path});
      } else {
        skipped.push_back(in_quotes(prefix + name));
      }
    }
  }

  void search_if_open(const std::string& folder, const std::string& name) {
    try {
      search(folder, name + "/");
    } catch (const std::runtime_error& error) {
      found.push_back({name, folder, Grade{Grade::Verdict::kRejected, error.what()}});
    }
  }
};

}  // namespace

std::vector<Submission> find_submissions(const std::vector<std::string>& paths,
                                         const std::string& exercise, Console& console) {
  AnswerSearch search{absolute_path(exercise)};
  for (const std::string& path : paths) {
    if (mode_of(path) == 0) throw BadUsage("There is no file or folder " + in_quotes(path) + ".");
    if (S_ISDIR(mode_of(path + "/")) && (paths.size() == 1 || !S_ISLNK(mode_of(path)))) {
      search.search(path, paths.size() == 1 ? "" : path + (path.ends_with('/') ? "" : "/"));
    } else {
      search.found.push_back({path, path});
    }
  }
  if (const std::size_t count = search.skipped.size(); count > 0) {
    search.skipped.resize(std::min(count, kSkippedNamedMax));
    if (count > kSkippedNamedMax) search.skipped.emplace_back("others");
    console.note(wrap("Not graded, because an answer's name must end in .lab or .txt: " +
                      listed(search.skipped, "and")));
  }
  return search.found;
}

std::string read_answer(const std::string& path) {
  // If we followed a link, the reason for a failure could quote one of the teacher's own files.
  if (!S_ISREG(mode_of(path))) throw BadUsage("It is a link or a special file, and was not read.");
  std::string text;
  try {
    text = read_file(path, kAnswerBytesMax + 1).value_or("");
  } catch (const std::runtime_error& error) {
    throw BadUsage(error.what());
  }
  if (text.size() <= kAnswerBytesMax) return text;
  throw BadUsage(fmt::format("An answer may have at most {} bytes.", kAnswerBytesMax));
}

}  // namespace brokerlab::lab
