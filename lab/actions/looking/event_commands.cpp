// events and logs: what has happened, according to the journals and the brokers' own logs.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/actions/brokers/targets.h"
#include "lab/actions/commands.h"
#include "lab/actions/stream.h"
#include "lab/cluster/line_reader.h"
#include "lab/cluster/metadata.h"
#include "lab/cluster/protocol/offsets_topic.h"
#include "lab/cluster/timeline.h"

namespace brokerlab::lab {
namespace {

// True if the broker recorded the event, or the event is about the broker.
bool involves(const JournalEntry& entry, BrokerId broker) {
  if (entry.event.broker == broker || broker_of_actor(entry.actor) == broker) return true;
  return entry.actor == "ctl" &&
         std::ranges::any_of(entry.event.what.facts(), [&](const Fact& fact) {
           const auto* const brokers = std::get_if<BrokerList>(&fact.value);
           return brokers != nullptr && contains(*brokers, broker);
         });
}

Output run_events(Context& context, const Arguments& arguments) {
  // This is no error, so that a lesson that shows its events can still be played on Kafka.
  if (!context.limits().has(Feature::kJournals)) return {"(Kafka keeps no journal of events.)"};
  const Snapshot cluster = context.snapshot();
  const BrokerList brokers = select_brokers(cluster, arguments.all("--broker"));
  std::optional<TopicPartition> partition;
  if (arguments.has("--partition")) {
    partition = cluster.partition(parse_partition(arguments.text("--partition"))).partition;
  }
  const auto wanted = [&](const JournalEntry& entry) {
    if (partition && entry.event.partition != partition) return false;
    return brokers.empty() ||
           std::ranges::any_of(brokers, [&](BrokerId id) { return involves(entry, id); });
  };
  TimelineReader reader(context);
  OffsetsTopicFilter filter;
  const bool shows_all = partition || arguments.has("--all");
  bool told_of_filter = false;
  std::int64_t shown_max = arguments.has("--last") ? arguments.integer("--last") : INT64_MAX;
  return stream_news(context, arguments.has("--follow"), [&] {
    context.metadata().expire_sessions();
    Timeline news = reader.read();
    if (!shows_all && filter.apply(news) > 0 && !std::exchange(told_of_filter, true)) {
      context.console.note(
          "Partitions of __consumer_offsets with no group are left out: see --all.");
    }
    std::erase_if(news, std::not_fn(wanted));
    news.erase(news.begin(), news.end() - std::min(std::ssize(news), shown_max));
    shown_max = INT64_MAX;
    for (const JournalEntry& entry : news) {
      // A script's transcript is wrapped for reading. Elsewhere each event has one line, which
      // suits grep.
      const std::string line =
          context.in_script ? format_event_wrapped(entry) : format_event(entry);
      context.console.emit(
          {entry.actor == "ctl" ? context.console.styled(Style::kStrong, line) : line,
           Json::verbatim(to_json_line(entry))});
    }
  });
}

Output run_logs(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const BrokerStatus& broker = select_broker(cluster, arguments.text("BROKER"));
  if (broker.started_by_hand()) {
    throw Refused(
        fmt::format("Broker {} was started by hand, so it logs to its own stderr.", broker.id));
  }
  LineReader log(broker.text_log);
  return stream_news(context, arguments.has("--follow"), [&] {
    log.read([&](std::string_view line) {
      context.console.emit(
          {printable(line), Json::object({{"broker", broker.id}, {"line", line}})});
    });
  });
}

}  // namespace

std::vector<Command> event_commands() {
  const Parameter follow = follow_parameter("Go on until Ctrl-C");
  return {
      {.words = "events",
       .summary = "Show every change of state, in order",
       .example = "events --partition orders-0",
       .use = Command::Use::kLooks,
       .traits = kOnlyPrints,
       .on_kafka =
           {.remark =
                "Kafka has no such list. Look in logs/controller.log and logs/state-change.log."},
       .parameters = {follow,
                      {"--partition", partition_type(), "Only this partition's"},
                      {"--broker", broker_type(), "Only those by or about this broker"},
                      {"--all", flag_type(), "Also idle partitions of __consumer_offsets"},
                      {"--last", integer_type(0, INT32_MAX), "Show only this many past events"}},
       .run = run_events},
      {.words = "logs",
       .summary = "Show a broker's log",
       .example = "logs controller --follow",
       .use = Command::Use::kLooks,
       .traits = kOnlyPrints,
       .needs = {Feature::kTextLogs},
       .on_kafka = {write_logs},
       .parameters = {brokers_parameter(Count::kOne), follow},
       .run = run_logs},
  };
}

}  // namespace brokerlab::lab
