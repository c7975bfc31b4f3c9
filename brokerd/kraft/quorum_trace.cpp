#include "brokerd/kraft/quorum_trace.h"

#include <utility>

#include "brokerd/kraft/metadata/records.h"
#include "brokerd/log/records.h"

namespace brokerlab::kraft {
namespace {

void trace_new_epoch(api::CallTap& tap, const wire::CurrentLeader& leader) {
  TraceEntry entry = tap.about(wire::kMetadataTopic, 0);
  entry.leader = leader.id;
  entry.epoch = leader.epoch;
  tap.trace_request(entry);
}

// The end of the batches, unless all of them are no-ops.
std::optional<Offset> end_of_changes(std::string_view batches) {
  static const std::string no_op = encode_entry({record::NoOp{}});
  bool has_change = false;
  Offset end = kNoOffset;
  for (auto header = parse_batch_header(batches);
       header && std::cmp_less_equal(header->size, batches.size());
       header = parse_batch_header(batches)) {
    RecordReader reader(*header, batches.substr(0, header->size));
    const Record* const first = reader.next();
    has_change = has_change || first == nullptr || first->value != no_op;
    end = header->end_offset();
    batches.remove_prefix(header->size);
  }
  return has_change ? std::optional(end) : std::nullopt;
}

}  // namespace

void trace_election(api::CallTap& tap, const wire::VoteRequest::Partition& request,
                    const wire::VoteResponse::Partition& response) {
  TraceEntry entry = tap.about(wire::kMetadataTopic, 0);
  entry.acks = request.is_pre_vote ? 0 : 1;
  entry.epoch = request.epoch;
  entry.to = request.log_end;
  tap.trace_request(entry);
  entry.to = kNoOffset;
  entry.error = response.error;
  entry.records = response.is_granted ? 1 : 0;
  entry.leader = response.current_leader.id;
  entry.epoch = response.current_leader.epoch;
  tap.trace_reply(entry);
}

void trace_election(api::CallTap& tap, const wire::BeginQuorumEpochRequest::Partition& request,
                    const wire::QuorumEpochResponse::Partition& /*response*/) {
  trace_new_epoch(tap, request.leader);
}

void trace_election(api::CallTap& tap, const wire::EndQuorumEpochRequest::Partition& request,
                    const wire::QuorumEpochResponse::Partition& /*response*/) {
  trace_new_epoch(tap, request.leader);
}

// The fetch that follows a change is that node's acknowledgement of it.
void MetadataFetchTrace::trace_request(api::CallTap& tap, BrokerId replica, Offset fetch_offset) {
  const auto sent = unconfirmed_.extract(replica);
  if (!sent || fetch_offset < sent.mapped()) return;
  TraceEntry entry = tap.about(wire::kMetadataTopic, 0);
  entry.from = fetch_offset;
  tap.trace_request(entry);
}

void MetadataFetchTrace::trace_reply(api::CallTap& tap, BrokerId replica, Offset fetch_offset,
                                     const wire::FetchResponse::Partition& response) {
  const std::optional<Offset> end = end_of_changes(response.records.view());
  if (!end) return;
  unconfirmed_[replica] = *end;
  TraceEntry entry = tap.about(wire::kMetadataTopic, 0);
  entry.from = fetch_offset;
  entry.to = *end;
  entry.high_watermark = response.high_watermark;
  tap.trace_reply(entry);
}

}  // namespace brokerlab::kraft
