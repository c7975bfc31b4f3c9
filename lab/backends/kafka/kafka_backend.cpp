#include "lab/backends/kafka/kafka_backend.h"

#include <fmt/core.h>
#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/backends/kafka/firewall.h"
#include "lab/backends/kafka/kafka_nodes.h"
#include "lab/backends/kafka/kafka_state.h"
#include "lab/backends/kafka/zookeeper_client.h"
#include "lab/backends/process/background.h"
#include "lab/backends/process/process_backend.h"
#include "lab/backends/process/take_snapshot.h"
#include "lab/cluster/context.h"
#include "lab/command/command.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kRestMin{25};
constexpr Milliseconds kRestAfterLookMax{150};

class KafkaMetadata : public ProcessMetadata {
 public:
  KafkaMetadata(Backend& backend, LabHandle& lab)
      : ProcessMetadata(backend, lab), folder_(lab.folder()) {}

  const shm::Tree& registry() override {
    if (runs_on_registry(folder_)) return ProcessMetadata::registry();
    require_registry(read_lab_settings(folder_));
    return tree_ = zookeeper_tree(folder_);
  }

  shm::Outcome write(std::vector<shm::Op> ops, EventId cause) override {
    return runs_on_registry(folder_) ? ProcessMetadata::write(std::move(ops), cause)
                                     : write_to_zookeeper(ops);
  }

  ZooKeeperPort* zookeeper_port() override { return nullptr; }  // KafkaNodes opens it.

  // ZooKeeper's client waits up to two seconds between tries to reconnect, and its session does not
  // show this. The requests that its broker made meanwhile are sent only after it has reconnected.
  void await_connections(Context& context, Duration timeout) override {
    if (context.settings().is_kraft()) return;
    BrokerId late = kNoBroker;
    const auto all_connected = [&] {
      const Snapshot cluster = context.snapshot();
      return cluster.faults.outage || std::ranges::all_of(cluster.brokers, [&](const auto& broker) {
               late = broker.id;
               return !cluster.beats(broker) || is_connected_to_zookeeper(folder_, broker.id);
             });
    };
    if (context.wait_until({"the brokers to reach ZooKeeper", timeout}, all_connected)) return;
    throw Refused(fmt::format(
        "The cluster has not settled in {}: it is still waiting for broker {} to reach ZooKeeper.",
        format_duration(timeout), late));
  }

 private:
  std::string folder_;
  shm::Tree tree_;
};

class KafkaClock : public ProcessClock {
 public:
  using ProcessClock::ProcessClock;

  // Each snapshot takes processor time from every JVM, which matters most on a busy machine.
  void rest(const Rest& rest) override {
    const Duration polite =
        std::min<Duration>(10 * std::exchange(last_snapshot_took, {}), kRestAfterLookMax);
    sleep(std::max({rest.least, polite, Duration(kRestMin)}));
  }

  Duration last_snapshot_took{};
};

// A back end that can only look at a lab that runs Kafka.
class KafkaView : public ProcessBackend {
 public:
  using ProcessBackend::ProcessBackend;

  [[nodiscard]] const Limits& limits() const override { return kafka_limits(); }
  Metadata& metadata() override { return zookeeper_; }
  LabClock& clock() override { return kafka_clock_; }
  std::shared_ptr<Backend> open_again() override { return open_kafka_lab(folder()); }

  Snapshot snapshot() override {
    const Duration began = real_time();
    Lab& lab = lab_.open();
    Snapshot cluster = take_snapshot(
        lab, [&](BrokerStatus& node) { read_beliefs(folder(), lab.controls().now(), node); });
    if (!cluster.is_kraft() && runs_kafka(folder()) && !runs_on_registry(folder())) {
      add_kafka_state(folder(), cluster, registered_in_);
    }
    kafka_clock_.last_snapshot_took = real_time() - began;
    return cluster;
  }

 private:
  KafkaMetadata zookeeper_{*this, lab_};
  KafkaClock kafka_clock_{lab_};
  BrokerSessions registered_in_;
};

class KafkaLifecycle : public ProcessLifecycle {
 public:
  KafkaLifecycle(LabHandle& lab, KafkaNodes& nodes) : ProcessLifecycle(lab), nodes_(nodes) {}

  void prepare_for_up(Context& context) override {
    nodes_.forget_sessions();
    ProcessLifecycle::prepare_for_up(context);
  }

  // Only now is it known which release the lab needs.
  void store_settings(Context& context, const LabSettings& settings,
                      std::optional<bool> serves_other_users) override {
    nodes_.releases().for_mode(settings.mode).prepare(context);
    ProcessLifecycle::store_settings(context, settings, serves_other_users);
  }

 private:
  KafkaNodes& nodes_;
};

// A back end that can also start Kafka's servers and give them faults.
class KafkaBackend : public KafkaView {
 public:
  KafkaBackend(const std::string& folder, const std::string& kafka_folder, bool on_registry)
      : KafkaView(folder), kafka_nodes_(lab_, kafka_folder, on_registry) {}

  Lifecycle& lifecycle() override { return kafka_lifecycle_; }
  KafkaNodes& nodes() override { return kafka_nodes_; }

  void after_command(Context& context, const Command& command) override {
    // The keeper runs from `up` to `down`.
    const bool is_up = find_background(folder(), kKeeperName).has_value();
    if (command.use == Command::Use::kActs && is_up) kafka_nodes_.enforce_faults(context);
  }

 private:
  KafkaNodes kafka_nodes_;
  KafkaLifecycle kafka_lifecycle_{lab_, kafka_nodes_};
};

}  // namespace

const Limits& kafka_limits() {
  static const Limits limits{
      "--kafka",
      {{Feature::kClockControl, "Kafka's clock cannot be stopped or sped up"},
       {Feature::kJournals, "it needs the brokers' journals, and Kafka keeps none"},
       {Feature::kTap, "only our own broker notes its requests for the lab"},
       {Feature::kOwnRegistry, "it reads the lab's own registry, and not ZooKeeper"},
       {Feature::kZooKeeperPort, "Kafka's ZooKeeper is always at localhost:2181"},
       {Feature::kLabSettings, "Kafka has no such setting"},
       {Feature::kTraps, "it acts in the middle of a request, which only our own broker allows"},
       {Feature::kDiskFaults,
        "our broker's I/O layer makes that fault, and Kafka's has no such hook"},
       {Feature::kDelays, "a firewall can drop packets, but not delay them"},
       {Feature::kPowerCuts, "Kafka does not report which of its bytes have been synced"},
       {Feature::kGlitches, "a glitch needs the simulator"},
       {Feature::kLastingLab, "Kafka runs in a network that ends with the script"},
       {Feature::kPortClaims, "Kafka has a network to itself"}}};
  return limits;
}

std::shared_ptr<Backend> make_kafka_lab(const std::string& folder, const std::string& kafka_folder,
                                        bool on_registry) {
  if (folder.find(',') != std::string::npos) {
    throw Refused("Kafka takes the comma in " + printable(folder) +
                  " for the end of a folder's name. Set TMPDIR to a folder without one.");
  }
  const auto backend = std::make_shared<KafkaBackend>(folder, kafka_folder, on_registry);
  enter_own_network();
  return backend;
}

std::shared_ptr<Backend> open_kafka_lab(const std::string& folder) {
  return std::make_shared<KafkaView>(folder);
}

}  // namespace brokerlab::lab
