// What the tap is told about the quorum's own requests. No decision depends on it.
#pragma once
#include <map>

#include "brokerd/api/call_tap.h"
#include "brokerd/wire/quorum_epoch.h"
#include "brokerd/wire/vote.h"

namespace brokerlab::kraft {

void trace_election(api::CallTap& tap, const wire::VoteRequest::Partition& request,
                    const wire::VoteResponse::Partition& response);
void trace_election(api::CallTap& tap, const wire::BeginQuorumEpochRequest::Partition& request,
                    const wire::QuorumEpochResponse::Partition& response);
void trace_election(api::CallTap& tap, const wire::EndQuorumEpochRequest::Partition& request,
                    const wire::QuorumEpochResponse::Partition& response);

// The leader appends no-ops all the time. Fetches that are only about those count as idle.
class MetadataFetchTrace {
 public:
  void trace_request(api::CallTap& tap, BrokerId replica, Offset fetch_offset);
  void trace_reply(api::CallTap& tap, BrokerId replica, Offset fetch_offset,
                   const wire::FetchResponse::Partition& response);

 private:
  std::map<BrokerId, Offset> unconfirmed_;  // The end of the last change that each node was sent.
};

}  // namespace brokerlab::kraft
