// Facts about a group. The ledger says what the lab's own readers in it were given, and its
// coordinator says what state it is in.
#include <fmt/core.h>

#include <algorithm>

#include "lab/actions/commands.h"
#include "lab/cluster/logs.h"
#include "lab/cluster/protocol/group_report.h"
#include "lab/explain/why/group_evidence.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kGroupFactPoll{20};

// A consumer that is given its partitions by hand never joins, and only commits.
bool has_outside_reader(Context& context, const std::string& group) {
  const std::vector<TapNote> fetches = context.logs().tap_notes(Uuid{});
  return std::ranges::any_of(context.logs().tap_notes(tap_subject_of_group(group)),
                             [&](const TapNote& use) {
                               if (use.kind == TapNote::Kind::kOutsideJoin) return true;
                               return use.kind == TapNote::Kind::kOutsideCommit &&
                                      std::ranges::any_of(fetches, [&](const TapNote& note) {
                                        return note.kind == TapNote::Kind::kOutsideFetch &&
                                               note.partition == use.partition;
                                      });
                             });
}

FactDefinition delivery_fact(std::string name, std::string summary,
                             std::int64_t Deliveries::*count) {
  const auto answer = [count](Context& context, const Snapshot& cluster, const Subject& subject) {
    if (has_outside_reader(context, subject.name)) {
      return Answer::unknown(
          "A client from outside the lab has read in this group. Only the reads of `ctl consume` "
          "and "
          "`ctl load` are counted.");
    }
    return Answer::of(count_deliveries(context, cluster, subject.name).*count);
  };
  return {std::move(name), Subject::Kind::kName, std::move(summary), answer, kGroupFactPoll};
}

FactDefinition coordinator_fact(std::string name, std::string summary,
                                Answer (*of)(const GroupReport&)) {
  const auto answer = [of](Context& context, const Snapshot& cluster, const Subject& subject) {
    try {
      const GroupReport report =
          ask_coordinator(context, cluster, subject.name, context.units().session);
      return report.exists() ? of(report) : Answer{};
    } catch (const Refused& refusal) {
      return Answer::unknown(refusal.what());
    }
  };
  return {std::move(name), Subject::Kind::kName, std::move(summary), answer, kGroupFactPoll};
}

Answer total_lag(const GroupReport& report) {
  if (const auto lag = report.total_lag()) return Answer::of(*lag);
  for (const auto& [id, progress] : report.partitions) {
    if (!progress.high_watermark) {
      return Answer::unknown(to_string(id) + " has no leader that runs.");
    }
    if (progress.is_beyond_log) {
      return Answer::unknown("Its commit of " + to_string(id) +
                             " lies beyond the end of that log.");
    }
  }
  return Answer::unknown(
      "It has neither a commit nor an assignment that says which topics it reads.");
}

}  // namespace

std::vector<FactDefinition> consumer_group_facts() {
  return {delivery_fact("consumed", "Records that consume and load have read in that group",
                        &Deliveries::first),
          delivery_fact("reread", "How often they were given one again", &Deliveries::repeated),
          coordinator_fact("members", "How many members that group has",
                           [](const GroupReport& report) {
                             return Answer::of(std::ssize(report.group.members));
                           }),
          coordinator_fact("lag", "Records beyond that group's commits", total_lag)};
}

}  // namespace brokerlab::lab
