#include "lab/explain/trace/reader.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "brokerd/metadata/topic_name.h"
#include "lab/cluster/json_forms.h"
#include "lab/cluster/logs.h"

namespace brokerlab::lab {
namespace {

std::string_view name_of_trace_kind(TraceEntry::Kind kind) {
  switch (kind) {
    case TraceEntry::Kind::kRequest:
      return "request";
    case TraceEntry::Kind::kReply:
      return "reply";
    case TraceEntry::Kind::kAppend:
      return "append";
    case TraceEntry::Kind::kWait:
      return "wait";
    case TraceEntry::Kind::kHighWatermark:
      return "high-watermark";
    case TraceEntry::Kind::kStoppedRequest:
    case TraceEntry::Kind::kStoppedReply:
      return "stopped";
  }
  return "unknown";
}

// -1 means that the entry does not use the field.
template <class Number>
Json unless_unused(Number number) {
  return number == Number{-1} ? Json() : Json(number);
}

}  // namespace

TraceReader::TraceReader(Context& context, TraceFilter filter)
    : context_(context), filter_(std::move(filter)) {}

std::vector<TraceLine> TraceReader::read() {
  TraceNews news = context_.logs().read_trace(cursor_);
  overwritten_ = news.overwritten;
  std::erase_if(news.entries, [&](const TraceEntry& entry) { return !is_wanted(entry); });
  std::ranges::sort(news.entries, {}, [](const TraceEntry& entry) {
    return std::tuple(entry.time, entry.broker, entry.serial);
  });
  std::vector<TraceLine> lines;
  lines.reserve(news.entries.size());
  for (const TraceEntry& entry : news.entries) {
    lines.push_back({entry});
    if (!entry.topic.view().empty()) {
      lines.back().partition = TopicPartition{whole_name(entry.topic), entry.partition};
    }
  }
  return lines;
}

// Idle traffic names no partition, so `shows_all` adds it to that of one partition too.
bool TraceReader::is_wanted(const TraceEntry& entry) const {
  if (is_stopped(entry)) return filter_.shows_stopped;
  if (entry.topic.view().empty()) {
    const bool is_mere_receipt = entry.kind == TraceEntry::Kind::kReply &&
                                 entry.peer != kNoBroker && entry.error == Error::kNone;
    return filter_.shows_all || (entry.is_idle == 0 && !is_mere_receipt && !filter_.partition);
  }
  if (!filter_.partition) return filter_.shows_all || !is_internal_topic(entry.topic.view());
  return entry.partition == filter_.partition->index &&
         entry.topic.view() == TraceEntry::Name(filter_.partition->topic).view();
}

// An entry has only the beginning of a long name.
std::string TraceReader::whole_name(const TraceEntry::Name& topic) {
  if (topic.view().size() < sizeof topic - 1) return std::string(topic.view());
  if (!whole_names_.contains(topic.view())) {
    for (const auto& [name, status] : context_.snapshot().topics) {
      whole_names_.emplace(TraceEntry::Name(name).view(), name);
    }
  }
  return whole_names_.emplace(topic.view(), topic.view()).first->second;
}

Json trace_line_json(const TraceLine& line) {
  const TraceEntry& entry = line.entry;
  const bool is_reply = entry.kind == TraceEntry::Kind::kReply;
  const bool is_message = is_reply || entry.kind == TraceEntry::Kind::kRequest;
  const bool is_produce = is_message && entry.api == wire::ApiKey::kProduce;
  const bool is_vote = entry.api == wire::ApiKey::kVote;
  const bool lists_brokers = entry.broker_count > 0 || entry.kind == TraceEntry::Kind::kWait;
  return Json::object(
      {{"time_ms", milliseconds_of(entry.time.time_since_epoch())},
       {"kind", name_of_trace_kind(entry.kind)},
       {"broker", entry.broker},
       {"api", is_message ? Json(to_string(entry.api)) : Json()},
       {"peer", unless_unused(entry.peer)},
       {"client", is_message && entry.peer == kNoBroker ? Json(entry.client.view()) : Json()},
       {"idle", entry.is_idle != 0},
       {"topic", line.partition ? Json(line.partition->topic) : Json()},
       {"partition", line.partition ? Json(line.partition->index) : Json()},
       {"acks", is_produce ? Json(entry.acks) : Json()},
       {"records", is_produce && entry.records > 0 ? Json(entry.records) : Json()},
       {"from", unless_unused(entry.from)},
       {"to", entry.to == entry.from ? Json() : unless_unused(entry.to)},
       {"high_watermark", unless_unused(entry.high_watermark)},
       {"leader", unless_unused(entry.leader)},
       {"epoch", unless_unused(entry.epoch)},
       {"brokers", lists_brokers ? Json(entry.brokers()) : Json()},
       {"error", error_or_null(entry.error)},
       {"pre_vote", is_vote ? Json(entry.acks == 0) : Json()},
       {"granted", is_vote && is_reply ? Json(entry.records > 0) : Json()},
       {"waited_ms", is_reply ? Json(milliseconds_of(entry.waited)) : Json()}});
}

}  // namespace brokerlab::lab
