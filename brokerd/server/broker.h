// One broker, from its start to its stop. It owns all the parts, and decides only the order in
// which they start and stop. Kafka: KafkaServer.
//
//   From                         To                           When
//   kNotRunning                  kStarting                    start() is called.
//   kStarting                    kRecovery                    It knows its cluster and its
//   settings. kRecovery                    kRunning                     Its logs are open, and it
//   has joined. kRunning                     kPendingControlledShutdown   shut_down() is called.
//   kPendingControlledShutdown   kShuttingDown                It has handed over, or has given up.
//   any other                    kShuttingDown                It stops without a hand-over.
//   any                          kNotRunning                  It has stopped, is refused, or halts.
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

namespace brokerlab {

class Broker {
 public:
  // `config.id` must be set.
  Broker(Platform platform, BrokerConfig config);

  void start(EventId cause);
  // Hands over its leaderships, if it can, and then stops.
  void shut_down(EventId cause);
  // For when the whole cluster stops: it saves its logs, tells nobody and keeps its session, so
  // that no controller starts elections among brokers that are all on their way out.
  void stop_unannounced(EventId cause);

  [[nodiscard]] BrokerView view() const;
  // For the simulator's checks, which look after every step. Null until the logs are open.
  [[nodiscard]] const ReplicaManager* replicas() const { return replicas_ ? &*replicas_ : nullptr; }
  [[nodiscard]] const GroupCoordinator* groups() const { return groups_ ? &*groups_ : nullptr; }

 private:
  void open_log_folder(const std::string& cluster_id);
  void open_logs_and_port();
  void start_serving();
  void stop(EventId cause, bool leaves_cluster);
  void refuse_to_run(const std::string& reason);
  void halt_on_disk_failure();
  [[nodiscard]] std::string disk_failure_text() const;
  EventId record(EventDetails what, EventId cause, std::string text);

  BrokerConfig config_;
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
  std::optional<api::Dispatcher> dispatcher_;
  // It comes last, so that it is destroyed first: a controller then answers its waiting requests.
  Mode mode_;
};

}  // namespace brokerlab
