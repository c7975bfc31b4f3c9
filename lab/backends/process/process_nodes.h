// Brokers as real processes: signals, the fault table in shared memory, and their folders.
#pragma once
#include "lab/backends/process/lab.h"
#include "lab/cluster/nodes.h"

namespace brokerlab::lab {

class ProcessNodes : public Nodes {
 public:
  explicit ProcessNodes(LabHandle& lab) : lab_(lab) {}

  [[nodiscard]] BrokerList configured() override;
  [[nodiscard]] std::unique_ptr<BrokerStarter> starter(Context& context) override;
  [[nodiscard]] std::int64_t start_count(BrokerId broker) override;
  [[nodiscard]] std::optional<std::string> fatal_message(BrokerId broker) override;

  void signal(const BrokerStatus& broker, Signal signal, EventId cause) override;
  [[nodiscard]] ProcessState present_state(const BrokerStatus& broker) override;
  void kill(const Snapshot& cluster, const BrokerList& brokers,
            const std::function<void(BrokerId)>& announce) override;
  void blame(const BrokerStatus& broker, EventId cause) override;
  [[nodiscard]] bool change_faults(const std::function<void(shm::FaultTable&)>& change) override;

  void wipe(BrokerId broker) override;
  void swap(BrokerId one, BrokerId other) override;
  std::int64_t lose_unsynced_data(const BrokerStatus& broker) override;

  // In KRaft mode, it prepares a new or wiped log folder for the node's start.
  virtual void format(Context& context, BrokerId node);
  // The program and arguments to run, once the broker's server.properties has been written.
  [[nodiscard]] virtual std::vector<std::string> broker_command(Context& context, BrokerId broker);
  // The number of its latest post on the board, or 0. Nothing if such brokers never post there.
  [[nodiscard]] virtual std::optional<std::uint64_t> last_post(BrokerId broker);

 private:
  LabHandle& lab_;
};

}  // namespace brokerlab::lab
