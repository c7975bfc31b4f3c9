// Real processes, ports and files.
#include <fstream>

#include "lab/backends/process/ports.h"
#include "lab/backends/process/process.h"
#include "lab/cluster/line_reader.h"
#include "tests/catch.h"
#include "tests/unit/lab/support.h"

namespace brokerlab::lab {

TEST_CASE("A process is signalled only if its start time and boot match too", "[lab]") {
  const ScratchFolder scratch;
  const ProcessIdentity process = spawn_detached(
      {.argv = {"/bin/sleep", "60"}, .log = scratch.path + "/log", .dies_with_us = true});
  ProcessIdentity earlier = process;
  --earlier.start_ticks;
  ProcessIdentity before_reboot = process;
  before_reboot.boot_id = "another";
  kill_process(earlier);
  kill_process(before_reboot);
  CHECK(state_of(process) == ProcessState::kRunning);
  CHECK_FALSE(find_process(process.pid, "brokerd", scratch.path));
  CHECK_FALSE(find_process(process.pid, "sleep", scratch.path));

  kill_process(process);
  CHECK_FALSE(path_exists("/proc/" + std::to_string(process.pid)));
}

TEST_CASE("A program that cannot be started is named with the cause", "[lab]") {
  const ScratchFolder scratch;
  const Launch launch{.argv = {scratch.path + "/brokerd"}, .log = scratch.path + "/log"};
  CHECK(complaint<std::runtime_error>([&] { return spawn_detached(launch); }) ==
        "Cannot start " + launch.argv[0] + ": No such file or directory.");
}

TEST_CASE("Classic ports last for five brokers, and a reserved port is free for one", "[lab]") {
  CHECK(classic_port(BrokerId{1}) == 19092);
  CHECK(classic_port(BrokerId{5}) == 59092);
  CHECK_FALSE(classic_port(BrokerId{6}));
  CHECK(port_is_free(reserve_free_port()));
}

TEST_CASE("Each whole line is read once, across a rotation and a cut", "[lab]") {
  const ScratchFolder scratch;
  const std::string path = scratch.path + "/log";
  LineReader reader(path);
  const auto news_after = [&](const char* text, std::ios::openmode mode = std::ios::app) {
    std::ofstream(path, mode) << text;
    std::string news;
    reader.read([&](std::string_view line) { news += std::string(line) + "|"; });
    return news;
  };
  CHECK(news_after("one\ntw") == "one|");
  CHECK(news_after("o\n") == "two|");
  std::ofstream(path, std::ios::app) << "three\n";
  std::rename(path.c_str(), (path + ".1").c_str());
  CHECK(news_after("four\n") == "three|four|");
  CHECK(news_after("5\n", std::ios::trunc) == "5|");
}

}  // namespace brokerlab::lab
