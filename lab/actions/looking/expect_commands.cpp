// get, expect and settle: asking the cluster, and waiting for it.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/actions/commands.h"
#include "lab/cluster/backend.h"
#include "lab/cluster/fact.h"
#include "lab/cluster/metadata.h"
#include "lab/cluster/nodes.h"
#include "lab/cluster/pending.h"
#include "lab/cluster/protocol/offsets_topic.h"
#include "lab/command/table.h"
#include "lab/explain/facts/comparison.h"
#include "lab/explain/facts/query.h"

namespace brokerlab::lab {
namespace {

// How much of each journal is read. One failover of __consumer_offsets alone takes about 50 KB.
constexpr std::int64_t kEvidenceBytes = std::int64_t{2} << 20;

// Long enough for a watch to fire and for its first effect to be posted.
constexpr Milliseconds kSettledAfter{100};

std::string facts_help() {
  std::vector<Row> rows = {};
  for (const FactDefinition& fact : fact_definitions()) {
    rows.push_back({"  " + fact_usage(fact), fact.summary});
  }
  return "Facts (with @ID: as that broker believes it):\n" + format_table(rows);
}

Output run_get(Context& context, const Arguments& arguments) {
  const std::string& fact = arguments.text("FACT");
  const Answer answer = answer_query(context, context.snapshot(), parse_query(fact));
  return {answer_text(answer), Json::object({{"fact", fact}, {"value", answer_json(answer)}})};
}

// One use of `expect`, and what it last saw.
class Expectation {
 public:
  Expectation(Context& context, const Arguments& arguments)
      : context_(context), arguments_(arguments), query_(parse_query(arguments.text("FACT"))) {}

  bool look() {
    cluster_ = context_.snapshot();
    return compare();
  }

  // A topic, a partition or a broker that does not exist yet may appear during the wait.
  bool look_patiently() {
    cluster_ = context_.snapshot();
    try {
      absence_.reset();
      return compare();
    } catch (const Refused& refusal) {
      absence_ = refusal;
      return false;
    }
  }

  [[nodiscard]] std::string claim() const {
    return printable(fmt::format("{} {} {}", arguments_.text("FACT"), arguments_.text("OP"),
                                 arguments_.text("VALUE")));
  }

  [[nodiscard]] Wait wait(std::string what) const {
    return {std::move(what), context_.duration(arguments_.text("DURATION")), true,
            query_.fact->poll, [this] { return session_countdown(cluster_); }};
  }

  [[nodiscard]] Output success(std::string_view when, Duration waited) const {
    const std::string& fact = arguments_.text("FACT");
    return {fmt::format("{} {} is {}{}", context_.console.styled(Style::kGood, "ok:"),
                        printable(fact), answer_text(seen_), when),
            Json::object({{"fact", fact},
                          {"value", answer_json(seen_)},
                          {"waited_ms", waited / Milliseconds(1)}})};
  }

  [[noreturn]] void fail(std::string_view span, std::string_view when) const {
    if (absence_) {
      throw Refused(fmt::format("Expected {}{}. {}", claim(), span, absence_->what()),
                    absence_->error_names);
    }
    std::string message =
        fmt::format("Expected {}{}, but {}it was {}", claim(), span, when, answer_text(seen_));
    if (wanted_ != arguments_.text("VALUE")) {
      message += fmt::format(" and {} was {}", printable(arguments_.text("VALUE")), wanted_);
    }
    message += seen_.detail.empty() ? "." : ". " + seen_.detail;
    const Timeline timeline = TimelineReader(context_, kEvidenceBytes).read();
    message += hint_at_name(timeline);
    const auto of_its_group = [this](const JournalEntry& entry) {
      return group_of(entry.event) == query_.subject.name;
    };
    const bool is_of_group = std::ranges::any_of(timeline, of_its_group);
    const Timeline story = events_behind(timeline, [&](const JournalEntry& entry) {
      return is_of_group ? of_its_group(entry) : bears_on_it(entry);
    });
    if (!story.empty()) message += kHistoryHeading;
    for (const JournalEntry& entry : story) message += "\n" + format_event_wrapped(entry);
    if (const auto change = pending_change(cluster_)) {
      message += fmt::format("\nThe cluster was still waiting for {}.", *change);
    }
    for (const std::string& warning : starvation_warnings(timeline, cluster_)) {
      message += "\n" + wrap(warning);
    }
    throw Refused(message);
  }

 private:
  bool compare() {
    seen_ = answer_query(context_, cluster_, query_);
    wanted_ = arguments_.text("VALUE");
    // A setting's value may well be spelled like a fact.
    if (seen_.kind != Answer::Kind::kText && names_a_fact(wanted_)) {
      const Answer other = answer_query(context_, cluster_, parse_query(wanted_));
      wanted_ = answer_text(other);
      if (other.kind == Answer::Kind::kUnknown) return false;
    }
    return holds(seen_, parse_operator(arguments_.text("OP")), wanted_);
  }

  // Even a group that does not exist has facts, so no other message would point out a typing
  // mistake in its name.
  [[nodiscard]] std::string hint_at_name(const Timeline& timeline) const {
    if (query_.fact->subject != Subject::Kind::kName) return "";
    std::vector<std::string> names;
    if (query_.fact->name == "rack") {
      for (const BrokerStatus& broker : cluster_.brokers) {
        if (broker.rack) names.push_back(*broker.rack);
      }
    } else {
      for (const JournalEntry& entry : timeline) {
        if (auto group = group_of(entry.event)) names.push_back(std::move(*group));
      }
    }
    const std::string& name = query_.subject.name;
    return std::ranges::count(names, name) > 0 ? "" : did_you_mean(name, names);
  }

  [[nodiscard]] bool bears_on_it(const JournalEntry& entry) const {
    const Subject& subject = query_.subject;
    const auto& partition = entry.event.partition;
    if (subject.topic.empty()) return !partition;
    if (!partition || partition->topic != subject.topic) return false;
    return subject.partition.topic.empty() || *partition == subject.partition;
  }

  Context& context_;
  const Arguments& arguments_;
  Query query_;
  Snapshot cluster_;
  Answer seen_;
  std::string wanted_;
  std::optional<Refused> absence_;
};

Output test_expectation(Context& context, const Arguments& arguments) {
  Expectation expectation(context, arguments);
  if (!arguments.has("WHEN")) {
    if (!expectation.look()) expectation.fail("", "");
    return expectation.success("", {});
  }
  const bool within = arguments.text("WHEN") == "within";
  const Wait wait = expectation.wait(expectation.claim() + (within ? "" : " to last"));
  const Instant began = context.now();
  const bool ended_early = context.wait_until(
      wait, [&] { return within ? expectation.look_patiently() : !expectation.look(); });
  const Duration waited = context.now() - began;
  const std::string span =
      fmt::format(" {} {}", arguments.text("WHEN"), format_duration(wait.timeout));
  if (ended_early != within) {
    expectation.fail(span, within ? "" : fmt::format("after {} ", format_duration(waited)));
  }
  return expectation.success(within ? ", after " + format_duration(waited) : span, waited);
}

Output run_expect(Context& context, const Arguments& arguments) {
  Output output = test_expectation(context, arguments);
  context.nodes().await_reactions(context);
  return output;
}

void check_expect(const Arguments& arguments) {
  if (arguments.has("WHEN") && !arguments.has("DURATION")) {
    throw BadUsage(
        fmt::format("`{0}` needs a duration, as in: {0} 2session", arguments.text("WHEN")));
  }
}

// Changes whenever a leader, an ISR, the controller or the set of sessions does.
std::string fingerprint(const Snapshot& cluster) {
  std::string text = fmt::format("{} {}", cluster.version, cluster.controller);
  for (const BrokerStatus& broker : cluster.brokers) {
    if (!broker.view) continue;
    for (const ReplicaView& replica : broker.view->replicas) {
      text += fmt::format(" {}:{}", raw(replica.role), replica.leader_epoch);
    }
  }
  return text;
}

Output run_settle(Context& context, const Arguments& arguments) {
  context.metadata().await_connections(context, context.duration(arguments.text("--timeout")));
  const Instant began = context.now();
  Instant quiet_since = began;
  std::string last_fingerprint;
  std::string countdown;
  std::string awaited;
  const Wait wait{"the cluster to settle", context.duration(arguments.text("--timeout")), true,
                  Milliseconds(5),
                  [&] { return countdown.empty() ? "Waiting for " + awaited : countdown; }};
  const bool settled = context.wait_until(wait, [&] {
    const Snapshot cluster = context.snapshot();
    const auto change = pending_change(cluster);
    awaited = change.value_or("the cluster to stop changing");
    countdown = session_countdown(cluster);
    const std::string present = fingerprint(cluster);
    if (std::exchange(last_fingerprint, present) != present || change) quiet_since = cluster.now;
    return cluster.now - quiet_since >= kSettledAfter;
  });
  if (!settled) {
    throw Refused(fmt::format("The cluster has not settled in {}: it is still waiting for {}.",
                              format_duration(wait.timeout), awaited));
  }
  const Duration waited = quiet_since - began;
  return {fmt::format("Settled after {}.", format_duration(waited)),
          Json::object({{"waited_ms", waited / Milliseconds(1)}})};
}

}  // namespace

std::vector<Command> expect_commands() {
  const Parameter fact{"FACT", fact_type(), "Such as leader:orders-0 or live", Count::kOne};
  return {
      {.words = "get",
       .summary = "Print one fact about the cluster",
       .example = "get isr:orders-0",
       .use = Command::Use::kLooks,
       .traits = kOnlyPrints,
       .parameters = {fact},
       .run = run_get,
       .details = facts_help()},
      {.words = "expect",
       .summary = "Check a fact: now, within some time, or for some time",
       .example = "expect leader:orders-0 is 2 within 2session",
       .use = Command::Use::kLooks,
       .traits = kOnlyPrints,
       .parameters = {fact,
                      {"OP", operator_type(), "== != < <= > >= has lacks, or is not below above",
                       Count::kOne},
                      {"VALUE", text_type("VALUE"), "A number, a list, none or another fact",
                       Count::kOne},
                      {"WHEN", choice_type({"within", "for"}), "within or for"},
                      {"DURATION", duration_type(), "Such as 6s, 2session or 1.5lag"}},
       .check = check_expect,
       .run = run_expect,
       .details = facts_help()},
      {.words = "settle",
       .summary = "Wait until the cluster has finished reacting",
       .example = "settle",
       .use = Command::Use::kLooks,
       .traits = kOnlyPrints,
       .parameters = {{"--timeout", duration_type(), "Give up after this", {}, "10lag"}},
       .run = run_settle},
  };
}

}  // namespace brokerlab::lab
