#include "lab/explain/audit/transaction_report.h"

#include <fmt/core.h>

#include <ranges>

#include "brokerd/base/text.h"
#include "lab/command/table.h"
#include "lab/explain/audit/report.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kTornShownMax = 8;

}  // namespace

std::string describe_torn(const Audit& audit) {
  const TransactionFindings& found = audit.transactions;
  std::vector<std::string> lines;
  for (const TornTransaction& torn : found.torn | std::views::take(kTornShownMax)) {
    lines.push_back(wrap(
        fmt::format("A transaction of {} is torn. Committed: {}. Lost or aborted: {}.",
                    in_quotes(torn.transactional_id), name_records(audit.ledger, torn.committed),
                    name_records(audit.ledger, torn.missing)),
        2));
  }
  if (found.torn.size() > kTornShownMax)
    lines.push_back(fmt::format("{} more are torn.", found.torn.size() - kTornShownMax));
  if (found.has_outside_transactions) {
    lines.push_back(
        wrap("It is unknown whether a transaction of an outside client is torn, because only that "
             "client knows which records belong together."));
  }
  return join(lines, "\n");
}

std::string describe_transactions(const Console& console, const Audit& audit) {
  const TransactionFindings& found = audit.transactions;
  if (!found.has_any()) return "";
  const std::size_t width =
      std::to_string(std::max({found.committed, found.aborted, found.open, found.held_back}))
          .size();
  std::vector<Row> rows;
  const auto add = [&](const char* name, std::int64_t count, Style style, const char* meaning) {
    const std::string number = fmt::format("{:>{}}", count, width);
    rows.push_back(
        {"", name, count > 0 ? console.styled(style, number) : number, count > 0 ? meaning : ""});
  };
  add("committed", found.committed, Style::kGood, "");
  add("aborted", found.aborted, Style::kFaint, "still in the log, and skipped with read_committed");
  add("open", found.open, Style::kWarning, "neither committed nor aborted yet");
  if (found.held_back > 0)
    add("held back", found.held_back, Style::kWarning, "other records, behind an open transaction");
  const std::string torn = describe_torn(audit);
  return fmt::format(
      "Records in transactions, of all clients\n{}\n"
      "A consumer with read_committed can read {}.{}",
      format_table(rows), counted(found.read_committed, "record"), torn.empty() ? "" : "\n" + torn);
}

Json transactions_json(const Audit& audit) {
  const TransactionFindings& found = audit.transactions;
  return Json::object({{"committed", found.committed},
                       {"aborted", found.aborted},
                       {"open", found.open},
                       {"held_back", found.held_back},
                       {"read_committed", found.read_committed},
                       {"torn", audit.torn()},
                       {"torn_at_least", found.torn.size()}});
}

}  // namespace brokerlab::lab
