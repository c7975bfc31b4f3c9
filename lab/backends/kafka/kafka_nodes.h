// Kafka's brokers, and its controllers or ZooKeeper, as JVMs, and the firewall between them.
#pragma once
#include "lab/backends/kafka/installation.h"
#include "lab/backends/process/process_nodes.h"

namespace brokerlab::lab {

class KafkaNodes : public ProcessNodes {
 public:
  KafkaNodes(LabHandle& lab, const std::string& kafka_folder, bool on_registry);

  [[nodiscard]] const KafkaReleases& releases() const { return releases_; }
  // Makes the firewall and ZooKeeper agree with the fault table.
  void enforce_faults(Context& context);
  // `up` ends the sessions of brokers that were killed, so ZooKeeper must start afresh.
  void forget_sessions();

  void await_reactions(Context& context) override;
  void format(Context& /*context*/, BrokerId /*node*/) override {}  // The witness does it.
  [[nodiscard]] std::vector<std::string> broker_command(Context& context, BrokerId broker) override;
  [[nodiscard]] std::optional<std::uint64_t> last_post(BrokerId /*broker*/) override {
    return std::nullopt;
  }

 private:
  void start_zookeeper(Context& context);
  void enforce_outage(Context& context, const Snapshot& cluster);

  std::string folder_;
  KafkaReleases releases_;
  std::string nft_;
  bool on_registry_;
  bool keeps_sessions_ = false;
};

}  // namespace brokerlab::lab
