// brokerd FILE [--override KEY=VALUE]...: one broker, run as kafka-server-start.sh would run it.
#include <sys/stat.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "brokerd/base/text.h"
#include "brokerd/base/usage.h"
#include "brokerd/base/version.h"
#include "brokerd/io/broker_journal.h"
#include "brokerd/io/broker_process.h"
#include "brokerd/io/config_file.h"
#include "brokerd/io/format_folder.h"
#include "brokerd/io/standard_streams.h"
#include "brokerd/options/options.h"

namespace {

using namespace brokerlab;

void print_usage(std::FILE* to) {
  std::fprintf(to, "Usage: %s\n%s\n", kBrokerdSynopsis, kBrokerdDetails);
}

std::optional<std::string> find_mistake(const SortedWords& words) {
  if (words.error) return words.error;
  if (!words.unknown_options.empty()) return "There is no option " + words.unknown_options[0] + ".";
  if (words.arguments.size() != 1) return "Name exactly one file of settings.";
  return std::nullopt;
}

// This also handles an exception inside a libuv callback, such as when the lab's own disk is full.
[[noreturn]] void exit_with_reason() {
  try {
    if (const std::exception_ptr thrown = std::current_exception()) std::rethrow_exception(thrown);
  } catch (const std::exception& error) {
    io::log_line("FATAL", error.what());
    std::_Exit(1);
  }
  std::abort();
}

EventId cause_of_start() {
  const char* text = std::getenv("BROKERLAB_CAUSE");
  return static_cast<EventId>(parse_integer(text != nullptr ? text : "").value_or(0));
}

}  // namespace

int main(int argc, char** argv) try {
  io::reserve_standard_streams();
  std::set_terminate(exit_with_reason);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // The write fails instead, as on a full disk.
  ::umask(0077);

  SortedWords words = sort_words(
      {argv + 1, argv + argc},
      {{"--override", "KEY=VALUE"}, {"--format", "CLUSTER-ID"}, {"--help"}, {"--version"}});
  if (words.options.contains("--help") || words.unknown_options == std::vector<std::string>{"-h"}) {
    print_usage(stdout);
    return 0;
  }
  if (words.options.contains("--version")) {
    std::printf("brokerd (Brokerlab) %s\n", kVersion);
    return 0;
  }
  if (const std::optional<std::string> mistake = find_mistake(words)) {
    std::fprintf(stderr, "%s\n", printable(*mistake).c_str());
    print_usage(stderr);
    return 2;
  }
  std::string overrides;
  for (const std::string& setting : words.options["--override"]) overrides.append(setting) += '\n';
  const BrokerConfig config = io::load_config_file(words.arguments[0], parse_properties(overrides));
  if (words.options.contains("--format")) {
    std::puts(io::format_log_folder(config, words.options["--format"].back()).c_str());
    return 0;
  }
  io::run_broker(config, cause_of_start());
} catch (...) {
  exit_with_reason();
}
