// `trace`: the brokers' latest requests as a sequence diagram, with the faults among them.
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/quorum.h"
#include "brokerd/wire/quorum.h"
#include "lab/actions/commands.h"
#include "lab/actions/stream.h"
#include "lab/cluster/event_search.h"
#include "lab/cluster/json_forms.h"
#include "lab/cluster/metadata.h"
#include "lab/cluster/timeline.h"
#include "lab/explain/trace/diagram.h"

namespace brokerlab::lab {
namespace {

constexpr std::int64_t kTraceJournalTailBytes = std::int64_t{64} << 10;

// These events explain why a request did not come, or got no reply. A deletion separates the
// requests about a topic from those about a later topic with the same name.
bool is_shown_in_trace(const JournalEntry& entry, const TraceFilter& filter) {
  using namespace event;
  if (const auto deletion = entry.event.what.as<TopicDeleted>())
    return !filter.partition || filter.partition->topic == deletion->topic;
  return entry.event.what.is<Start, Stop, Kill, Pause, Resume, Powercut, Isolate, Cut, Split, Slow,
                             DiskFault, Outage, Heal, TrapSprung, SessionExpired, BrokerFenced>() ||
         (entry.event.what.is<MetadataAppended>() &&
          (!filter.partition || filter.partition->topic == wire::kMetadataTopic));
}

class TracePrinter {
 public:
  TracePrinter(Context& context, const TraceFilter& filter, const Arguments& arguments)
      : context_(context),
        filter_(filter),
        reader_(context, filter),
        journals_(context, kTraceJournalTailBytes),
        diagram_(context.console, !filter.partition),
        past_lines_max_(arguments.integer("--last")),
        follows_(arguments.has("--follow")) {
    diagram_.repeats_heading = follows_;
  }

  void add_lane(BrokerId broker) { diagram_.add_lane(broker); }

  void print_news() {
    context_.metadata().expire_sessions();
    std::vector<TraceLine> lines = reader_.read();
    Timeline events = journals_.read();
    if (is_first_) add_earlier_deletions(events);
    std::erase_if(events,
                  [&](const JournalEntry& each) { return !is_shown_in_trace(each, filter_); });
    if (std::exchange(is_first_, false)) {
      keep_the_latest(lines, events);
    } else if (reader_.overwritten() > 0) {
      context_.console.note(
          fmt::format("{} entries came too quickly, and are left out. Try `ctl speed 0.1`.",
                      reader_.overwritten()));
    }
    for (const TraceLine& line : lines) diagram_.add_lanes(line.entry);
    auto event = events.begin();
    for (const TraceLine& line : lines) {
      for (; event != events.end() && event->time <= line.entry.time; ++event) print(*event);
      context_.console.emit({diagram_.draw(line), trace_line_json(line)});
    }
    for (; event != events.end(); ++event) print(*event);
  }

 private:
  // The traced requests may be older than the ends of the journals that have been read.
  void add_earlier_deletions(Timeline& events) {
    if (events.empty()) return;
    const EventQuery deletions{.kinds = kinds_of<event::TopicDeleted>(),
                               .before = events.back().id};
    EventSearch(context_).for_each(deletions, [&](const JournalEntry& deletion) {
      const auto place = std::ranges::lower_bound(events, deletion.id, {}, &JournalEntry::id);
      if (place->id != deletion.id) events.insert(place, deletion);
    });
  }

  void keep_the_latest(std::vector<TraceLine>& lines, Timeline& events) {
    const std::int64_t earlier = std::max<std::int64_t>(std::ssize(lines) - past_lines_max_, 0);
    if (lines.empty() && !follows_) {
      context_.console.note(
          reader_.overwritten() > 0
              ? "Other traffic has taken the place of these requests. Use --follow to see new ones."
              : "There is only idle traffic so far. Try `ctl produce`, or see it with --all.");
    } else if (earlier > 0 && past_lines_max_ > 0) {
      context_.console.note(fmt::format("These are the last {} of {} entries: see --last.",
                                        past_lines_max_, lines.size()));
    }
    // A fault just before the first line that is shown may well be its cause.
    const Instant since = lines.empty() || past_lines_max_ == 0
                              ? Instant::max()
                              : lines[std::max<std::int64_t>(earlier - 1, 0)].entry.time;
    lines.erase(lines.begin(), lines.begin() + earlier);
    std::erase_if(events, [&](const JournalEntry& event) { return event.time < since; });
  }

  void print(const JournalEntry& event) {
    context_.console.emit(
        {diagram_.draw_event(event.time, event.event.text),
         Json::object({{"time_ms", milliseconds_of(event.time.time_since_epoch())},
                       {"kind", "event"},
                       {"event", Json::verbatim(to_json_line(event))}})});
  }

  Context& context_;
  TraceFilter filter_;
  TraceReader reader_;
  TimelineReader journals_;
  TraceDiagram diagram_;
  std::int64_t past_lines_max_;
  bool follows_;
  bool is_first_ = true;
};

Output run_trace(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  TraceFilter filter{.shows_all = arguments.has("--all")};
  BrokerList lanes;
  const TopicPartition metadata_log{wire::kMetadataTopic, 0};
  if (cluster.is_kraft() && arguments.has("TOPIC-P") &&
      parse_partition(arguments.text("TOPIC-P")) == metadata_log) {
    filter.partition = metadata_log;
    lanes = cluster.voters();
  } else if (arguments.has("TOPIC-P")) {
    const PartitionStatus& status = cluster.partition(parse_partition(arguments.text("TOPIC-P")));
    filter.partition = status.partition;
    lanes = status.assignment.replicas;
  }
  TracePrinter printer(context, filter, arguments);
  for (const BrokerId broker : lanes) printer.add_lane(broker);
  return stream_news(context, arguments.has("--follow"), [&] { printer.print_news(); });
}

}  // namespace

Command trace_command() {
  return {
      .words = "trace",
      .summary = "Draw the latest requests as a sequence diagram",
      .example = "trace orders-0 --follow",
      .use = Command::Use::kLooks,
      .traits = kOnlyPrints,
      .needs = {Feature::kTap},
      .on_kafka = {.remark = "Kafka logs each request if the logger kafka.request.logger is set to "
                             "DEBUG. Look in logs/kafka-request.log."},
      .parameters = {{"TOPIC-P", partition_type(), "Only this partition's"},
                     follow_parameter("Go on until Ctrl-C"),
                     {"--last", integer_type(0, INT32_MAX), "Show this many past entries",
                      Count::kOptional, "40"},
                     {"--all", flag_type(), "Also idle traffic, and __consumer_offsets"}},
      .run = run_trace,
      .details =
          "A follower always has a fetch waiting at its leader, so a write shows first the\n"
          "reply to that fetch. The follower's next fetch tells the leader what it has."};
}

}  // namespace brokerlab::lab
