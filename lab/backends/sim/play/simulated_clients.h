// The simulator's clients, which are models of librdkafka's.
#pragma once
#include <memory>

#include "brokerd/net/closing_order.h"
#include "lab/cluster/clients.h"

namespace brokerlab::sim {

class ModelConsumer;
class ModelLoad;
class Simulation;

class SimulatedClients : public lab::Clients {
 public:
  explicit SimulatedClients(Simulation& simulation);
  ~SimulatedClients() override;

  [[nodiscard]] lab::CallResult exchange(lab::Context& context, const lab::BrokerStatus& broker,
                                         wire::ApiKey api, const wire::Frame& request,
                                         const lab::CallOptions& options) override;
  [[nodiscard]] lab::ProduceResult produce(lab::Context& context, lab::LedgerWriter& ledger,
                                           const lab::ClientOptions& options,
                                           lab::RecordSource& records, Duration timeout) override;
  [[nodiscard]] lab::ConsumeResult consume(lab::Context& context, lab::LedgerWriter& ledger,
                                           const lab::ReadPlan& plan) override;

  std::optional<std::int32_t> start_load(lab::Context& context, const lab::LoadPlan& plan) override;
  [[nodiscard]] std::vector<lab::LoadReport> stop_loads(
      lab::Context& context, std::vector<lab::LoadReport> loads) override;
  [[nodiscard]] std::vector<lab::LoadReport> running_loads() override;

  void flush_ledgers();
  void drop_loads();  // Ends them at once, as when their processes are killed.

 private:
  void wake();
  void close(lab::Context& context, ModelConsumer& consumer);

  Simulation& simulation_;
  ClosingMap<std::string, std::shared_ptr<ModelLoad>> loads_;  // By topic.
};

}  // namespace brokerlab::sim
