// Does what `ctl sim --json` does, with only the portable layers, so that Node can run it as
// WebAssembly. Its arguments are those of that command.
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "lab/actions/run_command.h"
#include "lab/app/portable/commands.h"
#include "lab/backends/sim/play/simulation.h"
#include "lab/cluster/throwaway.h"
#include "lab/command/vocabulary.h"

namespace brokerlab::lab {
namespace {

class JsonConsole : public Console {
 public:
  void emit(const Output& item) override { std::puts(item.json.text().c_str()); }
  void note(std::string_view /*message*/) override {}
  void progress(std::string_view /*message*/) override {}
  [[nodiscard]] std::string styled(Style /*style*/, std::string_view text) const override {
    return std::string(text);
  }
  [[nodiscard]] bool interrupted() const override { return false; }
};

}  // namespace

const std::vector<CommandGroup>& command_groups() {
  static const std::vector<CommandGroup> groups = portable_commands(
      [](Context&, const std::string&, int) -> Output { throw BadUsage("There is no server."); });
  return groups;
}

}  // namespace brokerlab::lab

int main(int argc, char** argv) try {
  using namespace brokerlab::lab;
  std::vector<std::string> words = {"sim"};
  words.insert(words.end(), argv + 1, argv + argc);
  JsonConsole console;
  const TemporaryFolder folder(console);
  Context context(std::make_shared<brokerlab::sim::Simulation>(1, folder.path()), console);
  console.emit(run_command(context, parse_command(words)));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
