// What the tap is told about one request and its reply. No decision of the broker depends on it.
#pragma once
#include <functional>
#include <string>
#include <vector>

#include "brokerd/metadata/metadata_cache.h"
#include "brokerd/replication/partition.h"
#include "brokerd/seam/trace_entry.h"
#include "brokerd/wire/alter_partition.h"
#include "brokerd/wire/fetch.h"
#include "brokerd/wire/headers.h"

namespace brokerlab::wire {
struct LeaderAndIsrRequest;
struct ProduceRequest;
struct ProduceResponse;
struct StopReplicaRequest;
}  // namespace brokerlab::wire

namespace brokerlab::api {

class CallTap {
 public:
  CallTap(Tap& tap, const wire::RequestHeader& header);

  // These two are called for every request. Most requests are summarized by their name alone.
  template <class Request>
  void note_request(const Request& /*request*/, const MetadataCache& /*metadata*/) {
    note_plain_request();
  }
  void note_request(const wire::ProduceRequest& request, const MetadataCache& metadata);
  void note_request(const wire::LeaderAndIsrRequest& request, const MetadataCache& metadata);
  void note_request(const wire::StopReplicaRequest& request, const MetadataCache& metadata);
  void note_request(const wire::AlterPartitionRequest& request, const MetadataCache& metadata);
  void note_proposals(const wire::AlterPartitionRequest& request,
                      const std::function<std::string(const Uuid&)>& name_of_topic);
  // Only the handler of a fetch can tell whether it is idle.
  void note_request(const wire::FetchRequest& /*request*/, const MetadataCache& /*metadata*/) {}

  template <class Response>
  void note_response(const Response& response) {
    if constexpr (requires { Error{response.error}; }) summary_.error = response.error;
  }
  void note_response(const wire::ProduceResponse& response);
  void note_response(const wire::AlterPartitionResponse& response);
  void note_response(const wire::FetchResponse& response);

  // For the handler of a produce. With acks=0 there is no reply, so the note is made at once.
  void note_acknowledgement(const Log& log, Offset from, Offset to);
  // If the high watermark is below `end`, this notes which followers hold it back.
  void note_wait(const Partition& leader, Offset end);

  // For the handler of a fetch. False if the follower fetches from the same offset as before.
  bool note_follower_progress(const Partition& leader, BrokerId follower, Offset fetch_offset);
  void note_records_sent(const Log& log, Offset fetch_offset, const Bytes& batches);
  void note_plain_request();  // It does nothing if the request has already been noted.

  // Call the result at the moment when the reply leaves. A reply that never leaves has told the
  // client nothing, and so is not noted.
  [[nodiscard]] std::function<void()> take_reply_notes();

  // These three are for a handler that makes its own entries.
  [[nodiscard]] TraceEntry about(std::string_view topic, std::int32_t partition) const;
  void trace_request(TraceEntry entry);
  void trace_reply(const TraceEntry& entry) { replies_.push_back(entry); }

 private:
  Tap& tap_;
  std::optional<std::string> outside_client_;  // Its id, unless it is one of the lab's clients.
  TraceEntry summary_;                         // What all entries of this call share.
  bool is_request_noted_ = false;
  std::vector<TraceEntry> replies_;  // One for each partition that is worth showing.
  std::vector<EpochRange> told_;     // What the reply acknowledges or delivers to an outsider.
};

}  // namespace brokerlab::api
