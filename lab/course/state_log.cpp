#include "lab/course/state_log.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <stdexcept>

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"
#include "lab/cluster/state_folder.h"

namespace brokerlab::lab {
namespace {

std::string state_log_path(const StateLog& log) {
  if (const auto folder = state_folder()) return *folder + "/" + log.name;
  throw std::runtime_error("HOME is not set.");
}

std::string state_log_text(const StateLog& log) {
  const std::string path = state_log_path(log);
  std::string text = read_file(path).value_or("");
  if (!text.empty() && trim(split(text, '\n')[0]) != log.header) {
    throw std::runtime_error(
        fmt::format("{} has a format that this ctl does not know. Delete it to start afresh.",
                    printable(path)));
  }
  return text;
}

}  // namespace

std::vector<std::string> StateLog::read() const {
  const std::string text = state_log_text(*this);
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) lines.emplace_back(trim(line));
  return lines;
}

void StateLog::append(const std::string& line) const {
  const std::string text = state_log_text(*this);
  const std::string more =
      fmt::format("{}{}{}\n", text.empty() ? header : "", text.ends_with('\n') ? "" : "\n", line);
  const std::string path = state_log_path(*this);
  make_folder(state_folder().value());
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!file.is_open() || ::write(file.get(), more.data(), more.size()) != std::ssize(more)) {
    throw_system_error("write", path);
  }
}

}  // namespace brokerlab::lab
