// Brokers in a simulated world, new for each input, with the topic "t" on all of them. Unlike in
// sim::Cluster, each reply that one gets from a peer passes through the test's hands.
#pragma once
#include "brokerd/server/node.h"
#include "lab/backends/sim/world.h"

namespace brokerlab::fuzz {

class Stage {
 public:
  using Tamperer = std::function<Bytes(const wire::RequestHeader& asked, Bytes reply)>;

  using RequestWatcher = std::function<void(const Bytes& request)>;
  static constexpr std::int32_t kBrokerPort = 9092;
  static constexpr std::int32_t kControllerPort = 9093;

  // In KRaft mode each broker is a controller too.
  explicit Stage(int brokers, Tamperer tamperer = nullptr,
                 ClusterMode mode = ClusterMode::kZooKeeper, RequestWatcher watcher = nullptr);
  ~Stage();

  // A client's request to broker 1, without its size. Nothing if no reply comes soon.
  std::optional<Bytes> send(std::string_view request, std::int32_t port = kBrokerPort);
  template <class Request>
  std::optional<typename Request::Response> ask(const Request& request) {
    const auto reply = send(frame_of(request));
    return reply ? wire::decode_response<Request>(*reply, Request::kApi.version_max) : std::nullopt;
  }
  template <class Request>
  [[nodiscard]] static std::string frame_of(const Request& request,
                                            std::int16_t version = Request::kApi.version_max) {
    return std::string(sim::as_received(wire::encode_request(request, version, 1, "c")).view());
  }

  void start(BrokerId id);
  void stop(BrokerId id);
  void wait(Duration span) { world_.scheduler.run_for(span); }
  [[nodiscard]] const Uuid& topic_id() const { return topic_id_; }
  void require_sound_logs() const;

 private:
  struct Member;

  sim::World world_{1};
  Tamperer tamperer_;
  RequestWatcher watcher_;
  BrokerList voters_;
  std::map<BrokerId, sim::Drive> drives_;
  std::map<BrokerId, std::unique_ptr<Member>> members_;
  sim::Host client_{world_, sim::kClients, drives_[sim::kClients]};
  Uuid topic_id_;
};

}  // namespace brokerlab::fuzz
