// The functions that worker.js calls in the WebAssembly. Only `make browser` links this folder.
#include <string>
#include <utility>
#include <vector>

#include "lab/app/portable/browser_lab.h"
#include "lab/app/portable/commands.h"
#include "lab/cluster/state_folder.h"
#include "lab/command/vocabulary.h"
#include "lab/course/rules.h"
#include "lab/ui/page/assets.h"

namespace brokerlab::lab {
namespace {

BrowserLab& lab_of_tab() {
  static BrowserLab lab;
  return lab;
}

// The text stays until the next call, and by then JavaScript has copied it.
const char* for_javascript(std::string text) {
  static std::string kept;
  kept = std::move(text);
  return kept.c_str();
}

}  // namespace

const std::vector<CommandGroup>& command_groups() {
  static const std::vector<CommandGroup> groups =
      under_challenge_rules(portable_commands([](Context&, const std::string&, int) -> Output {
        throw BadUsage("A browser cannot serve metrics. That needs the installed lab.");
      }));
  return groups;
}

extern "C" {
const char* lab_request(const char* json) { return for_javascript(lab_of_tab().request(json)); }
const char* lab_tick() { return for_javascript(lab_of_tab().tick()); }
const char* lab_state_folder() { return for_javascript(state_folder().value()); }
// For .make/pack-browser.cjs, which adds the WebAssembly to this page.
const char* lab_page() { return for_javascript(page_document(Json())); }
}

}  // namespace brokerlab::lab
