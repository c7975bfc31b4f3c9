// One controller in KRaft mode. Start here to read this folder. Kafka: QuorumController.
//
//   From      To        When
//   standby   active    Raft says that this node leads, and it has replayed all earlier epochs.
//   active    standby   Raft says anything else.
//
// A standby only replays the log. The active controller runs the rules, and appends their records.
// It applies those to an image of its own at once, but answers only when they are committed. So it
// can forget that image when it loses office: nobody has been told anything that the log may not
// keep.
#pragma once
#include <deque>
#include <optional>

#include "brokerd/kraft/controller/controller_result.h"
#include "brokerd/kraft/metadata/loader.h"
#include "brokerd/metadata/broker_view.h"
#include "brokerd/metadata/metrics.h"

namespace brokerlab::kraft {

class QuorumController : public raft::LogListener {
 public:
  // `committed` is false if this node is not active, or lost office first. In the second case the
  // next controller may still commit the records.
  using Decided = std::function<void(bool committed)>;

  QuorumController(ControllerContext context, raft::ReplicatedLog& log, MetadataLoader& loader);

  [[nodiscard]] bool is_active() const { return active_.has_value(); }
  // `done` may be called before this returns.
  void decide(EventId cause, const QuorumRule& rule, Decided done = nullptr);

  [[nodiscard]] const ControllerContext& context() const { return context_; }
  [[nodiscard]] const ClusterImage& committed_image() const { return loader_.image(); }
  // `view.quorum` must be there.
  void add_to_view(BrokerView& view, Metrics& metrics) const;

 private:
  struct Waiting {
    Offset end;  // It is answered when all records below this one are committed.
    Decided done;
  };

  void on_leader_change(BrokerId leader, ControllerEpoch epoch, EventId cause) override;
  void activate(EventId cause);
  void deactivate();
  void append(ControllerResult& result);
  void answer_committed();
  void check_sessions();

  ControllerContext context_;
  raft::ReplicatedLog& log_;
  MetadataLoader& loader_;
  ControllerEpoch epoch_{0};
  std::optional<ActiveState> active_;
  std::deque<Waiting> waiting_;  // In order of offset. It is empty on a standby.
  Offset decided_end_{0};        // The end of this controller's last batch that is not a no-op.
  std::int64_t unclean_elections_ = 0;
  Timer session_check_;
  Timer no_op_timer_;
  Timer balance_check_;
  Timer unclean_check_;
};

}  // namespace brokerlab::kraft
