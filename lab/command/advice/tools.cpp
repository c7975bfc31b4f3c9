#include "lab/command/advice/tools.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/command/advice/host_tools.h"
#include "lab/command/advice/kafka_tools.h"
#include "lab/command/advice/phrases.h"
#include "lab/command/errors.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// True if another program may follow this word, as in `docker exec ...` or `echo hello | ...`.
bool leads_to_a_program(const std::string& word) {
  return word.find('=') != std::string::npos ||
         is_one_of(word,
                   "sudo|docker|docker-compose|podman|kubectl|ssh|nohup|time|bash|sh|echo|printf|"
                   "seq|cat|for|while|until|ctl|help|man");
}

std::string not_run_by_ctl(const std::string& word) {
  return in_quotes(word) + " is another program, and ctl does not run it.";
}

}  // namespace

std::optional<ToolAdvice> advice_for_tool(const CommandWords& words) {
  if (words.empty()) return std::nullopt;
  // The innermost program is the last.
  for (std::size_t at = leads_to_a_program(words[0]) ? words.size() : 1; at-- > 0;) {
    ToolLine line(words, at);
    if (std::optional<Advice> advice = advice_for_kafka_tool(line)) {
      const std::vector<std::string> unused = line.unused_options();
      if (!unused.empty() && advice->remark.empty()) {
        advice->remark = fmt::format("The command below leaves out {}.", listed(unused, "and"));
      }
      return ToolAdvice{not_run_by_ctl(words[at]), *advice};
    }
    if (const std::optional<Advice> advice = advice_for_host_tool(line)) {
      return ToolAdvice{line.tool() == "kill"
                            ? "ctl's `kill` takes no signal, and it takes a broker's id."
                            : not_run_by_ctl(words[at]),
                        *advice};
    }
  }
  return std::nullopt;
}

}  // namespace brokerlab::lab
