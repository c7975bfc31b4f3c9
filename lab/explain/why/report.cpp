#include "lab/explain/why/report.h"

#include <fmt/core.h>
#include <set>

#include "brokerd/base/text.h"
#include "lab/cluster/snapshot.h"
#include "lab/command/table.h"
#include "lab/explain/why/rules.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kStepIndent = 14;

std::string describe_remedy(const Remedy& remedy) {
  std::vector<std::string> commands;
  commands.reserve(remedy.commands.size());
  for (const std::string& command : remedy.commands) commands.push_back("ctl " + command);
  std::string text = join(commands, ", then ");
  if (remedy.is_final) text = "Nothing: this is final";
  std::string advice(trim(remedy.advice));
  if (text.empty() && advice.starts_with("Or ")) text = "Wait";
  return text.empty() || advice.empty() ? text + advice : text + ". " + advice;
}

// An event that an earlier finding has shown is not shown again.
class FindingPrinter {
 public:
  FindingPrinter(const Console& console, const Snapshot& cluster)
      : console_(console), cluster_(cluster) {}

  std::string print(const Finding& finding) {
    std::vector<std::string> lines = {
        wrap(console_.styled(Style::kStrong, printable(sentences_of(finding.headline, cluster_))))};
    const auto add = [&](const std::string& text) {
      if (!text.empty()) lines.push_back(wrap("  " + printable(text), 2));
    };
    const std::string origins = sentences_of(finding.origins, cluster_);
    auto next = finding.chain.begin();
    while (next != finding.chain.end() && shown_.contains(next->first)) ++next;
    if (next == finding.chain.begin() || !origins_shown_.contains(origins)) add(origins);
    origins_shown_.insert(origins);
    if (next != finding.chain.begin())
      add(fmt::format("As above, up to {:.3f} s.", seconds_at(*std::prev(next)->second)));
    for (; next != finding.chain.end(); ++next) lines.push_back(step(*next->second));
    add(sentences_of(finding.reasons, cluster_));
    if (const std::string remedy = describe_remedy(finding.remedy); !remedy.empty())
      add("Next: " + remedy);
    return join(lines, "\n");
  }

 private:
  static double seconds_at(const JournalEntry& entry) {
    return in_seconds(entry.time.time_since_epoch());
  }

  std::string step(const JournalEntry& entry) {
    std::string text = wrap(
        fmt::format("{:10.3f} s  {}", seconds_at(entry), printable(entry.event.text)), kStepIndent);
    const std::string_view rule = rule_behind(entry.event, cluster_.mode);
    if (!shown_.insert(entry.id).second || rule.empty()) return text;
    const std::string label = console_.styled(Style::kFaint, "Rule:");
    return text + "\n" + wrap(fmt::format("{:{}}{} {}", "", kStepIndent, label, rule), kStepIndent);
  }

  const Console& console_;
  const Snapshot& cluster_;
  std::set<EventId> shown_;
  std::set<std::string> origins_shown_;
};

Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json finding_json(const Finding& finding, const Snapshot& cluster) {
  std::vector<Json> steps;
  steps.reserve(finding.chain.size());
  for (const auto& [id, entry] : finding.chain) {
    steps.push_back(
        Json::object({{"event", Json::verbatim(to_json_line(*entry))},
                      {"rule", text_or_null(rule_behind(entry->event, cluster.mode))}}));
  }
  return Json::object({{"about", finding.about},
                       {"text", sentences_of(finding.headline, cluster)},
                       {"outside_cause", text_or_null(sentences_of(finding.origins, cluster))},
                       {"chain", steps},
                       {"reason", text_or_null(sentences_of(finding.reasons, cluster))},
                       {"remedy", text_or_null(describe_remedy(finding.remedy))},
                       {"commands", finding.remedy.commands},
                       {"final", finding.remedy.is_final}});
}

}  // namespace

Output report_explanation(const Console& console, const Snapshot& cluster,
                          const std::string& subject, const Explanation& findings) {
  FindingPrinter printer(console, cluster);
  std::vector<std::string> blocks;
  std::vector<Json> items;
  for (const Finding& finding : findings) {
    blocks.push_back(printer.print(finding));
    items.push_back(finding_json(finding, cluster));
  }
  return {join(blocks, "\n\n"), Json::object({{"subject", subject}, {"findings", items}})};
}

}  // namespace brokerlab::lab
