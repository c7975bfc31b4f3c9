// The clients of a lab of real processes: single requests over TCP, and librdkafka for the rest.
#pragma once
#include "lab/cluster/clients.h"

namespace brokerlab::lab {

class ProcessClients : public Clients {
 public:
  explicit ProcessClients(std::string folder) : folder_(std::move(folder)) {}

  // exchange.cpp
  [[nodiscard]] CallResult exchange(Context& context, const BrokerStatus& broker, wire::ApiKey api,
                                    const wire::Frame& request,
                                    const CallOptions& options) override;

  // process_clients.cpp
  [[nodiscard]] ProduceResult produce(Context& context, LedgerWriter& ledger,
                                      const ClientOptions& options, RecordSource& records,
                                      Duration timeout) override;
  [[nodiscard]] ConsumeResult consume(Context& context, LedgerWriter& ledger,
                                      const ReadPlan& plan) override;

  // loads.cpp
  std::optional<std::int32_t> start_load(Context& context, const LoadPlan& plan) override;
  [[nodiscard]] std::vector<LoadReport> stop_loads(Context& context,
                                                   std::vector<LoadReport> loads) override;
  [[nodiscard]] std::vector<LoadReport> running_loads() override;
  [[nodiscard]] std::vector<LoadReport> loads_at_size_limit() override;
  void forget_load(const std::string& topic) override;

 private:
  std::string folder_;
};

}  // namespace brokerlab::lab
