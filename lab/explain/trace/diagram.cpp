#include "lab/explain/trace/diagram.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/wire/quorum.h"
#include "lab/cluster/workload.h"
#include "lab/command/table.h"
#include "lab/command/types.h"
#include "lab/explain/audit/outside_report.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kTraceTimeWidth = 9;
constexpr std::size_t kClientLaneColumn = 2;
constexpr std::size_t kFirstBrokerColumn = 7;
constexpr std::size_t kLaneWidth = 4;
constexpr std::size_t kTraceTextWidthMin = 30;
constexpr int kLinesPerHeading = 22;

std::string name_offsets(Offset from, Offset to) {
  return to - from == 1 ? fmt::format("offset {}", from)
                        : fmt::format("offsets {}-{}", from, to + -1);
}

std::string name_isr(const TraceEntry& entry) {
  const BrokerList isr = entry.brokers();
  return to_string(isr) + (entry.broker_count > isr.size() ? ",..." : "");
}

std::string name_wait(Duration span) {
  constexpr Milliseconds kShownInTenths{10};
  return span < kShownInTenths ? fmt::format("{:.1f} ms", in_seconds(span) * 1000)
                               : format_duration(span);
}

bool is_of_quorum(const TraceEntry& entry) { return entry.topic.view() == wire::kMetadataTopic; }

std::string describe_request(const TraceEntry& entry) {
  using enum wire::ApiKey;
  std::string text = to_string(entry.api);
  if (entry.peer == kNoBroker) text += " by " + shown_client(entry.client.view());
  if (entry.api == kProduce) {
    return fmt::format("{}: {}, {}", text,
                       entry.records > 0 ? counted(entry.records, "record") : "records",
                       acks_name(entry.acks));
  }
  if (entry.api == kFetch && entry.from != kNoOffset) {
    if (is_of_quorum(entry)) return fmt::format("Fetch: has metadata up to {}", entry.from + -1);
    if (entry.peer == kNoBroker || entry.from == Offset{0}) {
      return fmt::format("{} from offset {}", text, entry.from);
    }
    return fmt::format("Fetch: broker {} has up to offset {}", entry.peer, entry.from + -1);
  }
  if (entry.api == kVote && is_of_quorum(entry)) {
    return fmt::format("{} in epoch {}: my log ends at {}", entry.acks == 0 ? "Pre-vote" : "Vote",
                       entry.epoch, entry.to);
  }
  if ((entry.api == kBeginQuorumEpoch || entry.api == kEndQuorumEpoch) && is_of_quorum(entry)) {
    return fmt::format("{}: {} {} epoch {}", text, entry.leader,
                       entry.api == kBeginQuorumEpoch ? "leads" : "resigns from", entry.epoch);
  }
  if (entry.api == kLeaderAndIsr) {
    return fmt::format("{}: {} in epoch {}, ISR {}", text,
                       entry.leader == entry.broker ? "lead"
                       : entry.leader == kNoBroker  ? "no leader"
                                                    : fmt::format("follow {}", entry.leader),
                       entry.epoch, name_isr(entry));
  }
  if (entry.api == kAlterPartition) return text + ": asks for ISR " + name_isr(entry);
  return text;
}

std::string describe_reply(const TraceEntry& entry) {
  using enum wire::ApiKey;
  const std::string api = to_string(entry.api);
  const std::string to_whom =
      entry.peer == kNoBroker ? " to " + shown_client(entry.client.view()) : "";
  if (entry.error != Error::kNone) {
    return fmt::format("{} reply{}: {}{}", api, to_whom, to_string(entry.error),
                       entry.api == kProduce ? ", after " + name_wait(entry.waited) : "");
  }
  if (entry.api == kProduce && entry.from != kNoOffset) {
    return fmt::format("acknowledges {}{}, after {}",
                       entry.to > entry.from ? name_offsets(entry.from, entry.to) : "them", to_whom,
                       name_wait(entry.waited));
  }
  if (entry.api == kFetch && entry.epoch != kNoLeaderEpoch) {
    return fmt::format("Fetch reply{}: the {}logs diverge, epoch {} ends at {}", to_whom,
                       is_of_quorum(entry) ? "metadata " : "", entry.epoch, entry.to);
  }
  if (entry.api == kFetch && entry.from != kNoOffset) {
    if (is_of_quorum(entry)) return "metadata, " + name_offsets(entry.from, entry.to);
    return fmt::format("Fetch reply{}: {}", to_whom, name_offsets(entry.from, entry.to));
  }
  if (entry.api == kVote && is_of_quorum(entry)) {
    if (entry.records > 0) return entry.acks == 0 ? "would vote yes" : "votes yes";
    return fmt::format(
        "{} no{}", entry.acks == 0 ? "would vote" : "votes",
        entry.leader == kNoBroker ? "" : fmt::format(": it knows {} as the leader", entry.leader));
  }
  if (entry.api == kAlterPartition) return "AlterPartition reply: ISR is " + name_isr(entry);
  return fmt::format("{} reply{}{}", api, to_whom, entry.api == kFetch ? ": nothing new" : "");
}

std::string describe_wait(const TraceEntry& entry) {
  const std::string who = entry.api == wire::ApiKey::kProduce ? "acks=all" : "high watermark";
  if (entry.error != Error::kNone) return who + " waits: the ISR is below min.insync.replicas";
  if (entry.broker_count == 0) return who + " waits for a follower that is about to join the ISR";
  const BrokerList behind = entry.brokers();
  return fmt::format("{} waits for {}{}", who, name_brokers(behind),
                     entry.broker_count > behind.size() ? ", and more" : "");
}

std::optional<Style> style_of_trace_entry(const TraceEntry& entry) {
  if (entry.kind == TraceEntry::Kind::kWait) return Style::kWarning;
  if (entry.error != Error::kNone) return Style::kBad;
  if (entry.is_idle != 0) return Style::kFaint;
  const bool acknowledges =
      entry.kind == TraceEntry::Kind::kReply && entry.api == wire::ApiKey::kProduce;
  return acknowledges ? std::optional(Style::kGood) : std::nullopt;
}

void draw_arrow(std::string& lanes, std::size_t from, std::size_t to) {
  if (from == to) {
    lanes[from] = '*';  // The controller sends its own broker requests too.
    return;
  }
  const auto [left, right] = std::minmax(from, to);
  lanes.replace(left + 1, right - left - 1, right - left - 1, '-');
  lanes[to > from ? to - 1 : to + 1] = to > from ? '>' : '<';
}

}  // namespace

std::string describe_trace_entry(const TraceEntry& entry) {
  switch (entry.kind) {
    case TraceEntry::Kind::kRequest:
      return describe_request(entry);
    case TraceEntry::Kind::kReply:
      return describe_reply(entry);
    case TraceEntry::Kind::kAppend:
      return "appends " + name_offsets(entry.from, entry.to);
    case TraceEntry::Kind::kWait:
      return describe_wait(entry);
    case TraceEntry::Kind::kHighWatermark:
      return fmt::format("high watermark rises from {} to {}", entry.from, entry.to);
    case TraceEntry::Kind::kStoppedRequest:
      return to_string(entry.api) + " is stopped by a cut";
    case TraceEntry::Kind::kStoppedReply:
      return to_string(entry.api) + " reply is stopped by a cut";
  }
  return "";
}

void TraceDiagram::add_lane(BrokerId broker) {
  if (broker != kNoBroker && lanes_.insert(broker).second) needs_heading_ = true;
}

void TraceDiagram::add_lanes(const TraceEntry& entry) {
  add_lane(entry.broker);
  add_lane(entry.peer);
}

std::size_t TraceDiagram::column_of(BrokerId lane) const {
  if (lane == kNoBroker) return kClientLaneColumn;
  return kFirstBrokerColumn + kLaneWidth * std::distance(lanes_.begin(), lanes_.find(lane));
}

std::string TraceDiagram::empty_lanes() const {
  std::string lanes(
      kFirstBrokerColumn + kLaneWidth * std::max<std::size_t>(lanes_.size(), 1) - kLaneWidth + 1,
      ' ');
  lanes[kClientLaneColumn] = '|';
  for (const BrokerId lane : lanes_) lanes[column_of(lane)] = '|';
  return lanes;
}

std::string TraceDiagram::heading() const {
  std::string names = "client";
  for (const BrokerId lane : lanes_) {
    names.resize(std::max(names.size() + 1, column_of(lane)), ' ');
    names += std::to_string(raw(lane));
  }
  return console_.styled(Style::kStrong,
                         fmt::format("{:>{}} {}", "time (s)", kTraceTimeWidth, names));
}

std::string TraceDiagram::draw(const TraceLine& line) {
  const TraceEntry& entry = line.entry;
  add_lanes(entry);
  std::string lanes = empty_lanes();
  const std::size_t self = column_of(entry.broker);
  if (entry.kind == TraceEntry::Kind::kRequest) {
    draw_arrow(lanes, column_of(entry.peer), self);
  } else if (entry.kind == TraceEntry::Kind::kReply) {
    draw_arrow(lanes, self, column_of(entry.peer));
  } else {
    lanes[self] = '*';
  }
  const bool has_subject = names_partitions_ && line.partition && !is_of_quorum(entry);
  const std::string subject = has_subject ? printable(to_string(*line.partition)) + ": " : "";
  return lay_out(entry.time, lanes, subject + describe_trace_entry(entry),
                 style_of_trace_entry(entry));
}

std::string TraceDiagram::draw_event(Instant time, std::string_view text) {
  return lay_out(time, std::string(empty_lanes().size(), '='), printable(text), Style::kStrong);
}

std::string TraceDiagram::lay_out(Instant time, const std::string& lanes, std::string_view text,
                                  std::optional<Style> style) {
  std::vector<std::string> rows;
  if (needs_heading_ || (repeats_heading && lines_since_heading_ >= kLinesPerHeading)) {
    rows.push_back(heading());
    needs_heading_ = false;
    lines_since_heading_ = 0;
  }
  std::string left =
      fmt::format("{:{}.3f} {}  ", in_seconds(time.time_since_epoch()), kTraceTimeWidth, lanes);
  const std::size_t room = kLineWidth - std::min(left.size(), kLineWidth - kTraceTextWidthMin);
  const std::string wrapped = wrap(text, 2, room);
  for (const std::string_view part : split(wrapped, '\n')) {
    rows.push_back(left + (style ? console_.styled(*style, part) : std::string(part)));
    left = fmt::format("{:{}} {}  ", "", kTraceTimeWidth, empty_lanes());
    ++lines_since_heading_;
  }
  return join(rows, "\n");
}

}  // namespace brokerlab::lab
