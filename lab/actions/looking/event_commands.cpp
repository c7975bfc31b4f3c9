// events and logs: what has happened, according to the journals and the brokers' own logs.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/events/transaction.h"
#include "lab/actions/brokers/targets.h"
#include "lab/actions/commands.h"
#include "lab/actions/stream.h"
#include "lab/cluster/event_search.h"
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

// Prints the events that the arguments of `events` choose.
class EventPrinter {
 public:
  EventPrinter(Context& context, const Arguments& arguments) : context_(context) {
    const Snapshot cluster = context.snapshot();
    brokers_ = select_brokers(cluster, arguments.all("--broker"));
    if (arguments.has("--partition")) {
      query_.partition =
          cluster.partition(parse_partition(arguments.text("--partition"))).partition;
    }
    if (arguments.has("--group")) query_.group = printable(arguments.text("--group"));
    shows_all_ = query_.partition || arguments.has("--all");
  }

  void print_past(const EventSearch& events, std::optional<std::int64_t> last) {
    const GroupHomes groups = events.groups();
    filter_ = OffsetsTopicFilter(groups);
    // From these the filter learns which partitions hold a transactional id.
    events.for_each({kinds_of<event::ProducerInitialized, event::TransactionLoaded>()},
                    [&](const JournalEntry& entry) {
                      Timeline one{entry};
                      filter_.apply(one);
                    });
    if (query_.group && !groups.contains(*query_.group)) tell_of_unknown_group(groups);
    if (last == 0) return;
    EventQuery shown = query_;
    if (last) {
      const JournalEntry* const oldest = events.last(
          query_, [&](const JournalEntry& entry) { return is_chosen(entry) && --*last == 0; });
      if (oldest != nullptr) shown.after = EventId{raw(oldest->id) - 1};
    }
    events.for_each(shown, [&](const JournalEntry& entry) {
      if (is_chosen(entry)) print(entry);
    });
  }

  void print_news(Timeline news) {
    if (!shows_all_ && filter_.apply(news) > 0) tell_of_filter();
    for (const JournalEntry& entry : news) {
      if (query_.matches(entry) && is_chosen(entry)) print(entry);
    }
  }

 private:
  // It checks the conditions that are not in the query.
  bool is_chosen(const JournalEntry& entry) {
    if (!shows_all_ && filter_.leaves_out(entry)) {
      tell_of_filter();
      return false;
    }
    return brokers_.empty() ||
           std::ranges::any_of(brokers_, [&](BrokerId id) { return involves(entry, id); });
  }

  void print(const JournalEntry& entry) {
    // In a pipe or a file each event has one line, which suits grep.
    const bool is_for_reading = context_.in_script || ::isatty(STDOUT_FILENO) == 1;
    const std::string line = is_for_reading ? format_event_wrapped(entry) : format_event(entry);
    context_.console.emit(
        {entry.actor == "ctl" ? context_.console.styled(Style::kStrong, line) : line,
         Json::verbatim(to_json_line(entry))});
  }

  void tell_of_filter() {
    if (query_.group || std::exchange(told_of_filter_, true)) return;
    context_.console.note("Unused partitions of Kafka's own topics are left out: see --all.");
  }

  // This is no error, because with --follow the group may be about to begin.
  void tell_of_unknown_group(const GroupHomes& groups) {
    std::vector<std::string> names;
    for (const auto& [name, homes] : groups) names.push_back(name);
    context_.console.note(fmt::format("The journals have no event of a group {}.{}",
                                      in_quotes(*query_.group),
                                      did_you_mean(*query_.group, names)));
  }

  Context& context_;
  EventQuery query_;
  BrokerList brokers_;
  bool shows_all_ = false;
  OffsetsTopicFilter filter_;
  bool told_of_filter_ = false;
};

Output run_events(Context& context, const Arguments& arguments) {
  // This is no error, so that a lesson that shows its events can still be played on Kafka.
  if (!context.limits().has(Feature::kJournals)) return {"(Kafka keeps no journal of events.)"};
  EventPrinter printer(context, arguments);
  context.metadata().expire_sessions();
  const bool follows = arguments.has("--follow");
  // The reader finds the journals' ends before the search is made, so that no event falls between
  // the two. An event that both have is printed once.
  TimelineReader reader(context, 0);
  if (follows) static_cast<void>(reader.read());
  const EventSearch past(context);
  printer.print_past(
      past, arguments.has("--last") ? std::optional(arguments.integer("--last")) : std::nullopt);
  if (!follows) return {.streamed = true};
  return stream_news(context, true, [&] {
    context.metadata().expire_sessions();
    Timeline news = reader.read();
    std::erase_if(news, [&](const JournalEntry& entry) { return past.find(entry.id) != nullptr; });
    printer.print_news(std::move(news));
  });
}

Output run_logs(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const BrokerStatus& broker = select_broker(cluster, arguments.text("BROKER"));
  if (broker.started_by_hand()) {
    throw Refused(fmt::format("{} was started by hand, so it logs to its own stderr.",
                              capitalized(cluster.name(broker.id))));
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
                      {"--group", text_type("GROUP"), "Only this consumer group's"},
                      {"--all", flag_type(), "Also idle partitions of Kafka's own topics"},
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
