#include "lab/backends/process/gateway_server.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <list>

#include "brokerd/base/version.h"
#include "brokerd/io/addresses.h"
#include "brokerd/io/bell_watch.h"
#include "brokerd/io/broker_journal.h"
#include "brokerd/io/peer_check.h"
#include "brokerd/io/stop_signals.h"
#include "brokerd/io/tcp_socket.h"
#include "brokerd/io/tether.h"
#include "lab/backends/process/gateway/gateway.h"
#include "lab/backends/process/gateway/plan.h"
#include "lab/backends/process/lab.h"
#include "lab/cluster/context.h"

namespace brokerlab::gateway {
namespace {

using RealClock = std::chrono::steady_clock;

constexpr std::size_t kConnectionsMax = 300;
constexpr std::int64_t kCostPerSecond = 2000;
constexpr Duration kTimePerCost = Duration(std::chrono::seconds(1)) / kCostPerSecond;
constexpr Milliseconds kBurst{250};  // So much unused time can be spent at once.
constexpr std::chrono::seconds kHandshakeWaitMax{10};
constexpr std::chrono::seconds kContainerCheckInterval{60};  // As in ZooKeeper.
constexpr Milliseconds kGatewaySyncDelay{100};
constexpr Milliseconds kSilenceLookInterval{100};
constexpr int kFramesPerTurnMax = 256;

struct Connection {
  Connection(uv_loop_t* loop, std::function<void()> on_change)
      : socket(loop, kFrameBytesMax, std::move(on_change)) {}

  // A client that has nothing to say pings three times in a timeout.
  [[nodiscard]] bool is_heard(RealClock::time_point now) const {
    return now - heard_at < client.timeout / 2;
  }

  io::TcpSocket socket;
  Client client;
  RealClock::time_point heard_at = RealClock::now();
};

// A connection may begin with a word of four letters in the place of a frame's size.
std::string word_in(std::int32_t size) {
  std::string word;
  for (int shift = 24; shift >= 0; shift -= 8) word += static_cast<char>(size >> shift);
  return std::ranges::all_of(word, [](char letter) { return letter >= 'a' && letter <= 'z'; })
             ? word
             : "";
}

class Server {
 public:
  Server(const io::LabFolder& lab, const Plan& plan)
      : lab_(lab),
        controls_(lab.shm()),
        gateway_(lab, controls_,
                 io::registry_tick(lab::read_lab_settings(lab.path).broker_settings()),
                 plan.session_max) {
    listen({"127.0.0.1", {"", shm::kClients}}, plan.port);
    for (const KnownClient& known : plan.known_clients) listen(known, plan.port);
    containers_.repeat(kContainerCheckInterval, [this] { gateway_.delete_empty_containers(); });
    write_renewed_sessions(lab_, renewed_);
  }

  void run() { loop_.run(); }

 private:
  struct Listener {
    Listener(Server& its_server, KnownClient its_client)
        : server(its_server),
          known(std::move(its_client)),
          socket(this, server.loop_.uv(), uv_tcp_init) {}
    Server& server;
    KnownClient known;
    io::UvHandle<uv_tcp_t> socket;
  };

  void listen(const KnownClient& known, std::int32_t port) {
    const io::UvHandle<uv_tcp_t>& socket = listeners_.emplace_back(*this, known).socket;
    const sockaddr_in address = io::resolve({known.host, port}).value();
    int status = uv_tcp_bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), 0);
    if (status == 0) {
      status = uv_listen(socket.stream(), SOMAXCONN, [](uv_stream_t* stream, int error) noexcept {
        const Listener& listener = *io::owner_of<Listener>(stream);
        if (error == 0) listener.server.accept(listener);
      });
    }
    if (status != 0)
      throw std::runtime_error(
          fmt::format("Cannot listen on port {}: {}.", port, uv_strerror(status)));
  }

  void accept(const Listener& listener) {
    Connection& connection = connections_.emplace_back(loop_.uv(), [this] { turn_soon({}); });
    const sockaddr_in peer = connection.socket.accept(listener.socket.stream(), memory_);
    const std::string address = to_string(io::endpoint_of(peer));
    Client& client = connection.client;
    client.owner = listener.known.owner;
    if (client.owner.name.empty()) client.owner.name = std::string(kOutsideClientPrefix) + address;
    client.send = [this, &connection](wire::Frame frame) {
      ++frames_sent_;
      connection.socket.write(std::move(frame));
    };
    // Whoever can write to the registry commands the brokers, so --allow-other-users does not
    // count.
    if (connections_.size() > kConnectionsMax ||
        !io::admits_peer(std::nullopt, connection.socket.descriptor(), refusals_,
                         [](const std::string& line) { io::log_line("WARN", line); }))
      connections_.pop_back();
    turn_soon({});
  }

  // In real time, since clients must be served while the lab's clock is frozen.
  void turn_soon(Duration delay) {
    const auto delay_ms =
        static_cast<std::uint64_t>(std::chrono::ceil<Milliseconds>(delay).count());
    if (delay_ms == 0) {
      uv_idle_start(next_turn_.get(),
                    [](uv_idle_t* idle) noexcept { io::owner_of<Server>(idle)->turn(); });
    } else {
      uv_timer_start(
          alarm_.get(), [](uv_timer_t* timer) noexcept { io::owner_of<Server>(timer)->turn(); },
          delay_ms, 0);
    }
  }

  void turn() try {
    uv_idle_stop(next_turn_.get());
    const shm::Zxid before = gateway_.tree().last_zxid();
    gateway_.catch_up();
    int frames = 0;
    while (frames < kFramesPerTurnMax && serve_next()) ++frames;
    close_finished();
    look_after_sessions();
    if (frames > 0 && gateway_.tree().last_zxid() != before) sync_soon();
    turn_soon(frames == kFramesPerTurnMax ? Duration::zero() : time_to_rest());
  } catch (const std::exception& error) {
    io::log_line("FATAL", error.what());  // The lab's disk is full, for example.
    std::_Exit(1);
  }

  [[nodiscard]] bool is_cut(const Connection& connection) {
    return controls_.faults().find_cut(connection.client.owner.party, shm::kRegistry) != nullptr;
  }

  [[nodiscard]] const Bytes* next_frame(Connection& connection) {
    const bool is_held =
        connection.client.is_done || connection.socket.is_writing() || is_cut(connection);
    return is_held ? nullptr : connection.socket.peek();
  }

  // The connection that is served goes to the end of the list, so that none can starve another.
  bool serve_next() {
    const RealClock::time_point now = RealClock::now();
    const auto next = std::ranges::find_if(connections_, [&](Connection& connection) {
      const Bytes* const frame = next_frame(connection);
      return frame != nullptr &&
             (busy_until_ <= now || Gateway::cost_of(connection.client, *frame) == 0);
    });
    if (next == connections_.end()) return false;
    connections_.splice(connections_.end(), connections_, next);
    busy_until_ = std::max(busy_until_, now - kBurst) +
                  kTimePerCost * Gateway::cost_of(next->client, *next->socket.peek());
    next->heard_at = now;
    ++frames_taken_;
    gateway_.catch_up();
    gateway_.take(next->client, next->socket.take());
    return true;
  }

  void close_finished() {
    const RealClock::time_point now = RealClock::now();
    connections_.remove_if([&](Connection& connection) {
      auto& [socket, client, heard_at] = connection;
      const bool has_session = client.session != shm::SessionId::kNone;
      const bool has_ended = socket.has_ended() && socket.peek() == nullptr;
      if (has_ended && !has_session && socket.bad_size())
        answer_word(socket, word_in(*socket.bad_size()));
      const bool is_late = now - heard_at > kHandshakeWaitMax;
      const bool is_over =
          client.is_done ? !socket.is_writing() || is_late : !has_session && is_late;
      // Across a cut, not even the end of a connection arrives.
      if (!has_ended && (!is_over || is_cut(connection))) return false;
      gateway_.drop(client);
      return true;
    });
  }

  void answer_word(io::TcpSocket& socket, const std::string& word) {
    if (word.empty()) return;
    std::string answer = word + " is not executed because it is not in the whitelist.\n";
    if (word == "ruok") answer = "imok";
    if (word == "srvr") answer = describe_server();
    socket.write({Bytes::copy_of(answer)});
  }

  // Monitoring tools look for these words.
  [[nodiscard]] std::string describe_server() {
    if (controls_.faults().outage)
      return "This ZooKeeper instance is not currently serving requests\n";
    const auto waiting = std::ranges::count_if(
        connections_, [](const Connection& each) { return each.socket.peek() != nullptr; });
    return fmt::format(
        "Zookeeper version: 3.8.0-brokerlab-{}\nReceived: {}\nSent: {}\nConnections: {}\n"
        "Outstanding: {}\nZxid: {:#x}\nMode: standalone\nNode count: {}\n",
        kVersion, frames_taken_, frames_sent_, connections_.size(), waiting,
        gateway_.tree().last_zxid(), gateway_.tree().node_count());
  }

  // A client pings in real time. If the lab's clock runs faster, that would not be often enough.
  // And a client whose write must wait has its pings behind that write.
  void look_after_sessions() {
    const RealClock::time_point now = RealClock::now();
    const bool is_clock_fast = controls_.speed() > 1;
    std::set<shm::SessionId> renewed;
    for (Connection& connection : connections_) {
      Client& client = connection.client;
      const bool waits = next_frame(connection) != nullptr;
      if (waits) connection.heard_at = now;
      if (client.session == shm::SessionId::kNone || client.is_done || is_cut(connection) ||
          !connection.is_heard(now))
        continue;
      renewed.insert(client.session);
      if (waits || is_clock_fast) gateway_.renew(client);
    }
    if (std::exchange(renewed_, renewed) != renewed) write_renewed_sessions(lab_, renewed_);
  }

  // The bell and the sockets end this rest early.
  [[nodiscard]] Duration time_to_rest() {
    Duration rest = connections_.empty() ? Duration(std::chrono::hours(1)) : kSilenceLookInterval;
    if (const std::optional<Duration> until_expiry = gateway_.until_next_expiry()) {
      const Duration span =
          controls_.speed() > 1 && !renewed_.empty() ? *until_expiry / 2 : *until_expiry;
      rest = std::min(rest, controls_.real_duration(span).value_or(rest));
    }
    if (std::ranges::any_of(connections_,
                            [&](Connection& each) { return next_frame(each) != nullptr; }))
      rest = std::min<Duration>(rest, busy_until_ - RealClock::now());
    return std::max<Duration>(rest, Milliseconds(1));
  }

  void sync_soon() {
    if (!sync_.running())
      sync_.start(kGatewaySyncDelay,
                  [this] { loop_.run_in_background(gateway_.sync_job(), [] {}); });
  }

  io::LabFolder lab_;
  shm::Controls controls_;
  io::EventLoop loop_{controls_};
  Gateway gateway_;
  io::SocketMemory memory_;
  io::RefusalLog refusals_{"The ZooKeeper port serves only the lab's owner and root."};
  std::list<Listener> listeners_;
  std::list<Connection> connections_;
  std::set<shm::SessionId> renewed_;
  RealClock::time_point busy_until_;  // The writes so far have used up the time until then.
  std::int64_t frames_taken_ = 0;
  std::int64_t frames_sent_ = 0;
  Timer containers_{loop_};
  Timer sync_{loop_};
  io::UvHandle<uv_idle_t> next_turn_{this, loop_.uv(), uv_idle_init};
  io::UvHandle<uv_timer_t> alarm_{this, loop_.uv(), uv_timer_init};
  io::TetherWatch tether_{loop_, lab_};
  io::StopSignals signals_{loop_, [](EventId) { std::_Exit(0); }, [](EventId) { std::_Exit(0); }};
  io::BellWatch bell_{loop_, [this] { turn_soon({}); }};
};

lab::Output run_gateway(lab::Context& context, const lab::Arguments&) {
  const io::LabFolder lab{context.folder};
  const std::optional<Plan> plan = read_plan(lab);
  if (!io::is_tethered() || !plan)
    throw lab::BadUsage("A lab starts its own gateway. Use: ctl registry serve");
  Server(lab, *plan).run();
  return {.streamed = true};
}

}  // namespace

lab::Command command() {
  return {.words = kName,
          .summary = "Run the background process behind a lab's ZooKeeper port",
          .example = kName,
          .use = lab::Command::Use::kInternal,
          .run = run_gateway};
}

}  // namespace brokerlab::gateway
