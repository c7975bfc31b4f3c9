// A member of a consumer group. It joins, gets its partitions, and then sends commits and
// heartbeats in turn. After any error it looks for the coordinator again.
#pragma once
#include "brokerd/wire/group_member.h"
#include "brokerd/wire/join_group.h"
#include "lab/backends/sim/play/model_client.h"

namespace brokerlab::sim {

using Positions = std::map<std::int32_t, Offset>;  // By partition. kNoOffset is the log's start.

class ModelMember {
 public:
  // It commits `positions`. `on_share` gets no partitions at the start of each rebalance.
  ModelMember(ClientRun& run, const Positions& positions,
              std::function<void(const Positions&)> on_share);

  void leave();
  [[nodiscard]] bool has_share() const { return has_share_; }
  [[nodiscard]] bool has_left() const { return has_left_; }

 private:
  template <class Request>
  void ask(const Request& request, std::function<void(const typename Request::Response&)> done);
  void on_error(Error error);

  void find_coordinator();
  void join();
  void sync(const wire::JoinGroupResponse& joined);
  [[nodiscard]] std::vector<wire::SyncGroupRequest::Share> share_out(
      const wire::JoinGroupResponse& joined) const;
  void fetch_offsets(const std::vector<std::int32_t>& share);
  void rest();
  void commit();
  void beat_or_leave();

  ClientRun& run_;
  const Positions& positions_;
  std::function<void(const Positions&)> on_share_;
  Positions committed_;
  BrokerId coordinator_ = kNoBroker;
  AnswerOrigin asked_;
  wire::MemberClaim claim_;
  bool has_share_ = false;
  bool is_resting_ = false;
  bool is_leaving_ = false;
  bool has_left_ = false;
  PeerClient client_;
  Timer timer_;
};

}  // namespace brokerlab::sim
