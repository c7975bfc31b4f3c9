#include "lab/backends/kafka/tools.h"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include "brokerd/base/text.h"
#include "lab/backends/process/process.h"
#include "lab/cluster/files.h"
#include "lab/cluster/line_reader.h"
#include "lab/cluster/state_folder.h"

namespace brokerlab::lab {
namespace {

constexpr std::chrono::minutes kToolWaitMax{5};
constexpr std::int64_t kLogEndBytes = 1500;

}  // namespace

std::string find_tool(const std::string& name, const std::string& package) {
  const std::string folders = environment("PATH") + ":/usr/sbin:/sbin";
  for (const std::string_view folder : split(folders, ':')) {
    const std::string path = fmt::format("{}/{}", folder, name);
    if (::access(path.c_str(), X_OK) == 0) return absolute_path(std::string(folder)) + "/" + name;
  }
  throw BadUsage(fmt::format("--kafka needs the program {}. On Debian: sudo apt-get install {}",
                             name, package));
}

void run_tool(Context& context, const std::string& purpose, const std::vector<std::string>& argv,
              const std::string& log) {
  remove_tree(log);
  const ProcessIdentity process = spawn_detached({.argv = argv, .log = log, .dies_with_us = true});
  int status = 0;
  const auto ended = [&] { return ::waitpid(process.pid, &status, WNOHANG) != 0; };
  if (!context.wait_until({purpose, kToolWaitMax}, ended)) {
    kill_process(process);
  } else if (status == 0) {
    return;
  }
  throw std::runtime_error(
      fmt::format("{} failed while we waited for {}:{}", argv[0], purpose, end_of_log(log)));
}

std::string end_of_log(const std::string& log) {
  std::string text;
  LineReader(log, kLogEndBytes).read([&](std::string_view line) {
    text += "\n  " + printable(line);
  });
  return text;
}

}  // namespace brokerlab::lab
