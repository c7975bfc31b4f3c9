#include "lab/ui/page/message.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "brokerd/wire/quorum.h"
#include "lab/cluster/json_forms.h"
#include "lab/explain/audit/outside_report.h"
#include "lab/explain/trace/diagram.h"

namespace brokerlab::lab {
namespace {

struct MessageStyle {
  std::string_view look;  // A class of picture.css.
  std::string label;      // It travels with the message, so it is short.
};

MessageStyle style_of_reply(const TraceEntry& entry) {
  using enum wire::ApiKey;
  if (entry.error != Error::kNone) return {"error", "error"};
  if (entry.api == kProduce) return {"ack", "ack"};
  if (entry.api == kVote) return {"control", entry.records > 0 ? "yes" : "no"};
  if (entry.api != kFetch || entry.is_idle != 0) return {"idle", ""};
  if (entry.epoch != kNoLeaderEpoch) return {"error", "diverged"};
  if (entry.topic.view() == wire::kMetadataTopic) return {"control", "metadata"};
  return {"records", "records"};
}

MessageStyle style_of_message(const TraceEntry& entry) {
  using enum wire::ApiKey;
  if (entry.kind == TraceEntry::Kind::kStoppedRequest) return {"stopped", to_string(entry.api)};
  if (entry.kind == TraceEntry::Kind::kStoppedReply) return {"stopped", "reply"};
  if (entry.kind == TraceEntry::Kind::kReply) return style_of_reply(entry);
  if (entry.kind != TraceEntry::Kind::kRequest) return {"inside", ""};
  if (entry.api == kHeartbeat || entry.api == kBrokerHeartbeat) return {"heartbeat", ""};
  if (entry.is_idle != 0) return {"idle", ""};
  if (entry.api == kProduce) return {"records", "Produce"};
  if (entry.api == kFetch) return {"fetch", "Fetch"};
  return {"control", entry.api == kVote && entry.acks == 0 ? "Pre-vote" : to_string(entry.api)};
}

}  // namespace

std::string party_name(BrokerId node) { return std::to_string(raw(node)); }

std::string party_name(std::string_view role, std::string_view client_id) {
  return fmt::format("{} {}", role, shown_client(client_id));
}

DrawnMessage drawn_message(const TraceLine& line, const std::string& asker) {
  using enum TraceEntry::Kind;
  const TraceEntry& entry = line.entry;
  const std::string self = party_name(entry.broker);
  DrawnMessage message{.line = line, .from = self, .to = self, .text = describe_trace_entry(entry)};
  if (entry.kind == kRequest || (entry.kind == kStoppedRequest && entry.peer == kNoBroker)) {
    message.from = asker;
  } else if (entry.kind == kReply || is_stopped(entry)) {
    message.to = asker;
  }
  if (line.partition && line.partition->topic != wire::kMetadataTopic)
    message.text = printable(to_string(*line.partition)) + ": " + message.text;
  return message;
}

Json message_json(const DrawnMessage& message) {
  const auto [look, label] = style_of_message(message.line.entry);
  const std::int64_t more = message.more_partitions;
  return Json::object(
      {{"id", message.id},
       {"after", message.after},
       {"time_ms", milliseconds_of(message.line.entry.time.time_since_epoch())},
       {"from", message.from},
       {"to", message.to},
       {"look", look},
       {"label", label},
       {"text",
        message.text + (more > 0 ? " (and " + counted(more, "more partition") + ")" : "")}});
}

}  // namespace brokerlab::lab
