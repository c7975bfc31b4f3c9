// One broker, from its start to its stop. It owns all the parts, and decides only the order in
// which they start and stop. Kafka: KafkaServer, and with KRaft BrokerServer.
//
//   From                         To                           When
//   kNotRunning                  kStarting                    start() is called.
//   kStarting                    kRecovery                    It knows its cluster and settings.
//   kRecovery                    kRunning                     Its logs are open, and it has joined.
//   kRunning                     kPendingControlledShutdown   shut_down() is called.
//   kPendingControlledShutdown   kShuttingDown                It has handed over, or has given up.
//   any other                    kShuttingDown                It stops without a hand-over.
#pragma once
#include <optional>

#include "brokerd/admin/producer_id_source.h"
#include "brokerd/api/dispatch.h"
#include "brokerd/config/broker_config.h"
#include "brokerd/coordinator/group_coordinator.h"
#include "brokerd/log/log_cleaner.h"
#include "brokerd/net/socket_server.h"
#include "brokerd/replication/replica_manager.h"
#include "brokerd/server/mode.h"
#include "brokerd/transactions/transaction_coordinator.h"
#include "brokerd/transactions/transaction_verifier.h"

namespace brokerlab {

class Broker {
 public:
  struct Listener {
    std::function<void(const std::string& reason)> on_refused;  // The process must exit.
    std::function<void(EventId cause)>
        on_stopped;  // Its logs are closed, unless the disk has failed.
  };

  // `config` must outlive it. `node` is set exactly in KRaft mode.
  Broker(Platform platform, const BrokerConfig& config, Listener listener,
         const std::optional<kraft::NodeParts>& node);

  void start(EventId start_event);
  // Hands over its leaderships, if it can, and then stops.
  void shut_down(EventId cause);
  void stop_unannounced(EventId cause);
  void leave_cluster(EventId cause) const { mode_.control_plane->leave(cause); }
  void keep_session_alive() const {
    if (mode_.keep_session_alive) mode_.keep_session_alive();
  }

  [[nodiscard]] BrokerState state() const { return state_; }
  void add_to_view(BrokerView& view, Metrics& metrics) const;
  // Null while the logs are not open.
  [[nodiscard]] const ReplicaManager* replicas() const { return replicas_ ? &*replicas_ : nullptr; }
  [[nodiscard]] const GroupCoordinator* groups() const { return groups_ ? &*groups_ : nullptr; }

 private:
  void on_cluster_found(const std::string& cluster_id);
  [[nodiscard]] std::optional<std::string> take_log_folder();
  void open_logs();
  [[nodiscard]] bool open_ports();
  void start_serving();
  void stop(EventId cause, bool leaves_cluster);
  void drop_parts();

  const BrokerConfig& config_;
  Listener listener_;
  BrokerContext context_;
  Platform platform_;
  BrokerState state_ = BrokerState::kNotRunning;
  EventId start_event_ = EventId::kNone;
  LogManager logs_;
  std::optional<LogCleaner> cleaner_;
  SocketServer server_;
  // These talk to peers, and so have to wait for the cluster id.
  std::optional<ReplicaManager> replicas_;
  std::optional<ProducerIdSource> producer_ids_;
  std::optional<GroupCoordinator> groups_;
  std::optional<TransactionCoordinator> transactions_;
  std::optional<TransactionVerifier> verifier_;
  std::optional<api::Dispatcher> dispatcher_;
  std::vector<ReplicaView> last_replicas_;  // As they were when drop_parts() was called.
  // It comes last, so that it is destroyed first: a controller then answers its waiting requests.
  Mode mode_;
};

}  // namespace brokerlab
