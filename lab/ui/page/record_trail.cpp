#include "lab/ui/page/record_trail.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/cluster/workload.h"
#include "lab/explain/trace/diagram.h"

namespace brokerlab::lab {
namespace {

constexpr std::string_view kLeaderChanged = "The leader has changed, so the trail ends here.";

}  // namespace

RecordTrail::RecordTrail(std::int64_t id, const DrawnMessage& produce)
    : id_(id), produce_(produce.line), is_answered_(produce.line.entry.acks == 0), steps_{produce} {
  const TraceEntry& request = produce_.entry;
  steps_[0].text =
      fmt::format("The producer sends the record to broker {}, with {}{}.", request.broker,
                  acks_name(request.acks),
                  request.records > 1 ? fmt::format(", in a batch of {}", request.records) : "");
}

bool RecordTrail::take(const DrawnMessage& message) {
  if (message.line.partition != produce_.partition) return false;
  std::string sentence = sentence_for(message);
  if (sentence.empty()) return false;
  steps_.emplace_back(message).text = std::move(sentence);
  return true;
}

bool RecordTrail::holds_record(const TraceEntry& entry) const {
  return offset_ != kNoOffset && entry.from != kNoOffset && entry.from <= offset_ &&
         offset_ < entry.to;
}

// It is empty if the message is not about this record.
std::string RecordTrail::sentence_for(const DrawnMessage& message) {
  using enum TraceEntry::Kind;
  const TraceEntry& entry = message.line.entry;
  const bool is_produce = entry.api == wire::ApiKey::kProduce;
  if (entry.broker != produce_.entry.broker) {
    if (entry.kind == kAppend)
      end(fmt::format("Broker {} appends to this partition too, so the trail ends here.",
                      entry.broker));
    return "";
  }
  if (entry.kind == kReply && is_produce) return sentence_for_answer(entry);
  // An append follows its own request at once.
  if (entry.kind == kRequest && is_produce && offset_ == kNoOffset)
    end("The broker did not append the record.");
  if (entry.kind == kAppend && offset_ != kNoOffset && entry.from <= offset_) end(kLeaderChanged);
  if (!ending_.empty()) return "";
  if (entry.kind == kAppend && offset_ == kNoOffset) {
    offset_ = entry.from;
    return fmt::format("Broker {} appends it to {}, at offset {}.", entry.broker,
                       printable(to_string(*produce_.partition)), offset_);
  }
  if (entry.kind == kWait && is_produce && steps_.size() == 2 &&
      entry.to == steps_[1].line.entry.to) {
    return "The write with " + describe_trace_entry(entry) + ".";
  }
  if (entry.kind == kHighWatermark && holds_record(entry))
    return fmt::format("The high watermark rises to {}, so the record is committed.", entry.to);
  return entry.api == wire::ApiKey::kFetch ? sentence_for_fetch(entry) : "";
}

std::string RecordTrail::sentence_for_answer(const TraceEntry& reply) {
  const TraceEntry& request = produce_.entry;
  // A refusal names no offset, so it is known by the time of its request.
  const bool is_ours =
      reply.from != kNoOffset && offset_ != kNoOffset
          ? reply.from == offset_
          : std::chrono::abs(reply.time - reply.waited - request.time) < Milliseconds(1);
  if (is_answered_ || !is_ours || reply.client.view() != request.client.view()) return "";
  is_answered_ = true;
  if (offset_ == kNoOffset) end("The broker did not append the record.");
  if (reply.error != Error::kNone)
    return fmt::format("Broker {} answers with {}.", reply.broker, to_string(reply.error));
  return fmt::format("Broker {} acknowledges the record.", reply.broker);
}

std::string RecordTrail::sentence_for_fetch(const TraceEntry& entry) {
  const bool delivers = entry.kind == TraceEntry::Kind::kReply && holds_record(entry);
  if (entry.peer == kNoBroker) {
    if (!delivers || std::exchange(is_read_, true)) return "";
    return "The consumer gets the record, in the reply to its fetch.";
  }
  if (delivers && sent_to_.insert(entry.peer).second)
    return fmt::format("Broker {} gets a copy, in the reply to its fetch.", entry.peer);
  if (entry.kind != TraceEntry::Kind::kRequest || !sent_to_.contains(entry.peer) ||
      entry.from <= offset_ || !confirmed_by_.insert(entry.peer).second) {
    return "";
  }
  return fmt::format("Broker {} fetches from offset {}, which shows that it has the record.",
                     entry.peer, entry.from);
}

void RecordTrail::check_leader(const Snapshot& cluster) {
  const ReplicaView* const log = cluster.replica(produce_.entry.broker, *produce_.partition);
  if (log == nullptr)
    return end("The broker no longer serves the partition, so the trail ends here.");
  if (!epoch_) epoch_ = log->leader_epoch;
  if (log->role != Role::kLeader || log->leader_epoch != epoch_) end(kLeaderChanged);
}

void RecordTrail::note_gap() { end("Requests came too quickly to follow. Slow the clock down."); }

void RecordTrail::end(std::string_view reason) {
  if (ending_.empty()) ending_ = reason;
}

Json RecordTrail::json() const {
  std::vector<Json> steps;
  steps.reserve(steps_.size());
  for (const DrawnMessage& step : steps_) steps.push_back(message_json(step));
  const bool is_done = is_answered_ && is_read_;
  return Json::object({{"id", id_},
                       {"topic", produce_.partition->topic},
                       {"partition", produce_.partition->index},
                       {"steps", steps},
                       {"answered", is_answered_},
                       {"read", is_read_},
                       {"ending", is_done ? "" : ending_}});
}

}  // namespace brokerlab::lab
