// Brokers in a simulated world: the very class that brokerd runs, and a hand to start, stop, kill
// and pause them. An order that does not fit a broker's state, such as starting it twice, is void.
#pragma once
#include <map>
#include <memory>

#include "brokerd/config/properties.h"
#include "brokerd/metadata/broker_view.h"
#include "brokerd/metadata/znodes.h"
#include "brokerd/net/peer_client.h"
#include "lab/sim/world.h"

namespace brokerlab::sim {

class Cluster {
 public:
  static constexpr std::chrono::seconds kAnswerWaitMax{2};

  // Starts brokers 1 to `size`, with the `fast` timing unless `settings` say otherwise.
  Cluster(World& world, int size, const Properties& settings = {});
  ~Cluster();

  void start(BrokerId id);
  void stop(BrokerId id);  // By a controlled shutdown.
  void kill(BrokerId id);
  void pause(BrokerId id);
  void resume(BrokerId id);
  void fail_disk(BrokerId id, std::int64_t after_changes);
  // Records what the experimenter does, for the journal's reader.
  EventId announce(const std::string& kind, const std::string& text);

  // These let time pass until they are answered.
  [[nodiscard]] bool create_topic(const std::string& name, const std::vector<BrokerList>& replicas);
  template <class Request>
  std::optional<typename Request::Response> ask(BrokerId id, const Request& request) {
    std::optional<typename Request::Response> answer;
    PeerClient client(clients_.platform(), "admin", kAnswerWaitMax);
    clients_.loop.run([&] {
      client.call(address_of(id), request, [&](const auto& response) { answer = response; });
    });
    static_cast<void>(world_.scheduler.run_until([&] { return !client.busy(); }, kAnswerWaitMax));
    return answer;
  }

  [[nodiscard]] World& world() const { return world_; }
  [[nodiscard]] Host& clients() { return clients_; }  // The process that all clients share.
  [[nodiscard]] const BrokerList& ids() const { return ids_; }
  [[nodiscard]] static BrokerInfo address_of(BrokerId id);
  [[nodiscard]] Drive& drive(BrokerId id) { return drives_[id]; }
  [[nodiscard]] bool is_running(BrokerId id) const;  // Or paused.
  [[nodiscard]] std::optional<BrokerView> view(BrokerId id) const;

  // What the registry says.
  [[nodiscard]] bool is_registered(BrokerId id) const;
  [[nodiscard]] BrokerId controller() const;
  [[nodiscard]] std::optional<LeaderAndIsr> state(const TopicPartition& partition) const;
  [[nodiscard]] Assignment assignment(const TopicPartition& partition) const;

 private:
  struct Running;

  [[nodiscard]] Running* find(BrokerId id) const;
  EventId order(const std::string& verb, BrokerId id);

  World& world_;
  Properties settings_;
  BrokerList ids_;
  std::map<BrokerId, Drive> drives_;
  std::map<BrokerId, std::unique_ptr<Running>> running_;
  Host clients_;
  Lifetime lifetime_;
};

}  // namespace brokerlab::sim
