// The file has a line "brokerlab-progress 1", and then a line "STAGE NAME" for each step forward.
// It is only appended to, so two commands at once lose nothing.
#include "lab/course/progress.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"
#include "lab/cluster/state_folder.h"

namespace brokerlab::lab {
namespace {

constexpr std::string_view kProgressHeader = "brokerlab-progress 1";

std::string progress_file() {
  if (const auto folder = state_folder()) return *folder + "/progress";
  throw std::runtime_error("HOME is not set.");
}

std::map<std::string, CourseStage> parse_progress(const std::string& text) {
  const std::vector<std::string_view> lines = split(text, '\n');
  if (!text.empty() && trim(lines[0]) != kProgressHeader) {
    throw std::runtime_error(
        fmt::format("{} has a format that this ctl does not know. Delete it to start afresh.",
                    printable(progress_file())));
  }
  std::map<std::string, CourseStage> progress;
  for (const std::string_view line : lines) {
    for (const CourseStage stage :
         {CourseStage::kStarted, CourseStage::kHelped, CourseStage::kDone}) {
      const std::string prefix = std::string(stage_name(stage)) + " ";
      if (!line.starts_with(prefix)) continue;
      CourseStage& known = progress[std::string(trim(line.substr(prefix.size())))];
      known = std::max(known, stage);
    }
  }
  return progress;
}

}  // namespace

const char* stage_name(CourseStage stage) {
  constexpr const char* kNames[] = {"new", "started", "helped", "done"};
  return kNames[raw(stage)];
}

std::map<std::string, CourseStage> read_progress(Console& console) {
  try {
    return parse_progress(read_file(progress_file()).value_or(""));
  } catch (const std::runtime_error& error) {
    console.note(fmt::format("Your progress is not shown. {}", error.what()));
    return {};
  }
}

void note_progress(Console& console, const std::string& name, CourseStage reached) {
  try {
    const std::string path = progress_file();
    const std::string text = read_file(path).value_or("");
    if (parse_progress(text)[name] >= reached) return;
    const std::string more =
        fmt::format("{}{}{} {}\n", text.empty() ? kProgressHeader : "",
                    text.ends_with('\n') ? "" : "\n", stage_name(reached), name);
    make_folder(state_folder().value());
    const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
    if (!file.is_open() || ::write(file.get(), more.data(), more.size()) != std::ssize(more)) {
      throw_system_error("write", path);
    }
  } catch (const std::runtime_error& error) {
    console.note(fmt::format("Your progress is not saved. {}", error.what()));
  }
}

}  // namespace brokerlab::lab
