// Drives the page's session with only the portable layers, as a browser's Worker does: on one
// thread, with no process and no socket. That this program links at all shows that they need no
// native library.
#include <cstdio>
#include <iostream>
#include <string>

#include "lab/app/portable/browser_lab.h"
#include "lab/app/portable/commands.h"
#include "lab/command/vocabulary.h"
#include "lab/course/rules.h"

namespace brokerlab::lab {

const std::vector<CommandGroup>& command_groups() {
  static const std::vector<CommandGroup> groups = under_challenge_rules(portable_commands(
      [](Context&, const std::string&, int) -> Output { throw BadUsage("There is no server."); }));
  return groups;
}

}  // namespace brokerlab::lab

// For each line of input, which is a request, it prints a line with the answer and one of news.
int main() try {
  brokerlab::lab::BrowserLab lab;
  for (std::string request; std::getline(std::cin, request);) {
    std::puts(lab.request(request).c_str());
    std::puts(lab.tick().c_str());
    std::fflush(stdout);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
