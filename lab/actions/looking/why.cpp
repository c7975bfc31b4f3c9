#include "lab/actions/commands.h"

#include <fmt/core.h>

#include <set>

#include "brokerd/base/text.h"
#include "lab/cluster/selectors.h"
#include "lab/command/table.h"
#include "lab/explain/why/findings.h"
#include "lab/explain/why/rules.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kStepIndent = 14;

bool names_brokers(const std::string& subject) {
  try {
    broker_type().check(subject);
    return true;
  } catch (const BadUsage&) {
    return false;
  }
}

void check_subject(const std::string& subject) {
  if (names_brokers(subject)) return;
  try {
    (void)parse_partition(subject);
  } catch (const BadUsage&) {
    throw BadUsage(in_quotes(subject) +
                   " is neither a partition, such as orders-0, nor a broker, such as 2 or "
                   "controller.");
  }
}

// An event that an earlier finding has shown is not shown again.
class FindingPrinter {
 public:
  explicit FindingPrinter(const Evidence& evidence)
      : evidence_(evidence), console_(evidence.context.console) {}

  std::string print(const Finding& finding) {
    std::vector<std::string> lines = {
        wrap(console_.styled(Style::kStrong, printable(finding.text)))};
    const auto add = [&](const std::string& text) {
      if (!text.empty()) lines.push_back(wrap("  " + printable(trim(text)), 2));
    };
    const Timeline& chain = finding.chain;
    std::size_t known = 0;
    while (known < chain.size() && told_.contains(chain[known].id)) ++known;
    if (known == 0) add(evidence_.outside_cause(chain));
    if (known > 0) add(fmt::format("As above, up to {:.3f} s.", seconds_at(chain[known - 1])));
    for (std::size_t i = known; i < chain.size(); ++i) lines.push_back(step(chain[i]));
    add(finding.reason);
    if (!finding.remedy.empty()) add("Next: " + finding.remedy);
    return join(lines, "\n");
  }

 private:
  static double seconds_at(const JournalEntry& entry) {
    return in_seconds(entry.time.time_since_epoch());
  }

  std::string step(const JournalEntry& entry) {
    told_.insert(entry.id);
    std::string text = wrap(
        fmt::format("{:10.3f} s  {}", seconds_at(entry), printable(entry.event.text)), kStepIndent);
    const std::string_view rule = rule_behind(entry.event);
    if (rule.empty()) return text;
    const std::string label = console_.styled(Style::kFaint, "Rule:");
    return text + "\n" + wrap(fmt::format("{:{}}{} {}", "", kStepIndent, label, rule), kStepIndent);
  }

  const Evidence& evidence_;
  const Console& console_;
  std::set<EventId> told_;
};

Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(trim(text)); }

Json finding_json(const Evidence& evidence, const Finding& finding) {
  std::vector<Json> steps;
  steps.reserve(finding.chain.size());
  for (const JournalEntry& entry : finding.chain) {
    steps.push_back(Json::object({{"event", Json::verbatim(to_json_line(entry))},
                                  {"rule", text_or_null(rule_behind(entry.event))}}));
  }
  return Json::object({{"about", finding.about},
                       {"text", finding.text},
                       {"outside_cause", text_or_null(evidence.outside_cause(finding.chain))},
                       {"chain", steps},
                       {"reason", text_or_null(finding.reason)},
                       {"remedy", text_or_null(finding.remedy)}});
}

Output run_why(Context& context, const Arguments& arguments) {
  const std::string& subject = arguments.text("SUBJECT");
  const Evidence evidence(context);
  Explanation findings;
  if (names_brokers(subject)) {
    for (const BrokerId id : select_brokers(evidence.cluster, {subject})) {
      explain_broker(evidence, evidence.cluster.broker(id), findings);
    }
  } else {
    const PartitionStatus& partition = evidence.cluster.partition(parse_partition(subject));
    explain_leadership(evidence, partition, findings);
    explain_isr(evidence, partition, findings);
    explain_records(evidence, partition, findings);
  }
  explain_outage(evidence, findings);
  FindingPrinter printer(evidence);
  std::vector<std::string> blocks;
  std::vector<Json> items;
  for (const Finding& finding : findings) {
    blocks.push_back(printer.print(finding));
    items.push_back(finding_json(evidence, finding));
  }
  return {join(blocks, "\n\n"), Json::object({{"subject", subject}, {"findings", items}})};
}

}  // namespace

Command why_command() {
  return {.words = "why",
          .summary = "Explain how a partition or a broker came to be as it is",
          .example = "why orders-0",
          .use = Command::Use::kLooks,
          .traits = {.in_answers = true, .on_page = true, .reveals_mystery = true},
          .needs = {Feature::kJournals},
          .parameters =
              {{"SUBJECT", {"TOPIC-P|BROKER", check_subject}, "What to explain", Count::kOne}},
          .run = run_why};
}

}  // namespace brokerlab::lab
