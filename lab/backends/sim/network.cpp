#include "lab/backends/sim/network.h"

#include <array>
#include <deque>
#include <list>

#include "brokerd/io/common/stopped_frame.h"

namespace brokerlab::sim {

// One connection. It lasts while either side holds it, or something is on its way.
class SimulatedNetwork::Link : public std::enable_shared_from_this<Link> {
 public:
  enum Side { kOpener, kAcceptor };

  Link(SimulatedNetwork& network, BrokerId opener, BrokerId acceptor, Endpoint at)
      : network_(network), parties_(opener, acceptor), at_(std::move(at)) {
    const auto& ports = network.conditions_.controller_ports;
    is_to_controller_ = ports.contains(acceptor) && ports.at(acceptor) == at_;
  }

  void open() {
    travel(kAcceptor, [this] { phase_ = Phase::kKnocking; });
  }

  // An empty `frame` marks the end of the stream.
  void send(Side from, std::optional<Bytes> frame, Connection::OnLeaving on_leaving = nullptr) {
    if (frame && phase_ != Phase::kBroken && is_cut()) note_stopped(from, *frame);
    const Duration delay = frame ? slowness(from, frame->size()) : Duration::zero();
    ends_[from].outbox.push_back(
        {std::move(frame), network_.scheduler_.lab_now() + delay, std::move(on_leaving)});
    if (delay > Duration::zero()) {
      network_.scheduler_.after_lab_time(
          delay, [link = shared_from_this(), from] { link->send_due(from); });
    }
    send_due(from);
  }

  // False if a trap has hung up instead.
  [[nodiscard]] bool spring_reply_trap(Side side) {
    if (side == kOpener || !request_) return true;
    return spring(*std::exchange(request_, std::nullopt), io::TrapMoment::kAtReply);
  }

  void receive(Side side, Loop& loop, Connection::Receiver receiver) {
    ends_[side].loop = &loop;
    ends_[side].receiver = std::move(receiver);
    offer(side);
  }

  void close(Side side) {
    ends_[side].receiver = nullptr;
    ends_[side].outbox.clear();
    ends_[side].is_closed = true;
    // The connection's handshake never got through, so nothing that it sent did either.
    if (phase_ != Phase::kAccepted && is_cut()) phase_ = Phase::kBroken;
    send(side, std::nullopt);
  }

  void reset() {
    phase_ = Phase::kBroken;
    for (End& end : ends_) end.arrived = {std::nullopt};
    make_progress();
  }

  void make_progress() {
    send_due(kOpener);
    send_due(kAcceptor);
    if (phase_ == Phase::kKnocking && !is_cut()) return accept();
    offer(kOpener);
    offer(kAcceptor);
  }

  [[nodiscard]] bool involves(BrokerId party) const {
    return parties_.first == party || parties_.second == party;
  }
  [[nodiscard]] Endpoint peer_of(Side side) const {
    if (side == kOpener) return at_;
    return {parties_.first == kClients ? "client" : actor_name(parties_.first), 0};
  }

 private:
  enum class Phase { kOpening, kKnocking, kAccepted, kBroken };
  struct Outgoing {
    std::optional<Bytes> frame;
    Instant due;
    Connection::OnLeaving on_leaving;
  };
  struct End {
    std::list<Outgoing> outbox;                 // Held up by a slow network.
    std::vector<Connection::OnLeaving> untold;  // Of the frames that a cut holds up.
    bool is_closed = false;
    std::deque<std::optional<Bytes>> arrived;
    Instant last_arrival;
    Loop* loop = nullptr;  // Valid while there is a receiver.
    Connection::Receiver receiver;
  };

  [[nodiscard]] bool is_cut() const {
    const Conditions& world = network_.conditions_;
    const auto [opener, acceptor] = parties_;
    if (is_to_controller_)
      return !world.faults.reaches_controller(raw(opener), raw(acceptor), world.voters);
    return world.faults.find_cut(raw(opener), raw(acceptor)) != nullptr;
  }
  [[nodiscard]] bool can_deliver(Side side) const {
    return ends_[side].receiver && !ends_[side].arrived.empty() && !is_cut();
  }

  // As in brokerd/io/link.cpp, the broker that sends a frame notes it, unless a client sends it.
  void note_stopped(Side from, const Bytes& frame) {
    using enum TraceEntry::Kind;
    if (frame.size() < sizeof(wire::ApiKey)) return;
    auto [self, other] = parties_;
    if (from == kAcceptor || self == kClients) std::swap(self, other);
    TraceEntry entry =
        io::stopped_frame(from == kOpener ? kStoppedRequest : kStoppedReply,
                          from == kOpener ? wire::load<wire::ApiKey>(frame.data()) : last_request_,
                          raw(other), kClientId);
    entry.time = network_.scheduler_.lab_now();
    entry.broker = self;
    network_.taps_[self].store(entry);
  }

  // A slowed broker's delay applies to what it sends, and its rate applies to both directions.
  [[nodiscard]] Duration slowness(Side from, std::size_t bytes) const {
    Duration extra{};
    auto [sender, receiver] = parties_;
    if (from == kAcceptor) std::swap(sender, receiver);
    if (const shm::Fault* far = network_.conditions_.faults.find_delay(raw(sender), raw(receiver)))
      extra += Duration{far->delay_ns};
    for (const Side side : {kOpener, kAcceptor}) {
      const BrokerId party = side == kOpener ? parties_.first : parties_.second;
      const shm::Fault* slow =
          network_.conditions_.faults.find(shm::Fault::Kind::kSlow, raw(party));
      if (slow == nullptr) continue;
      if (side == from) extra += Duration{slow->delay_ns};
      if (slow->bytes_per_second == 0) continue;
      extra += Duration{std::chrono::seconds{1}} * std::int64_t(bytes) / slow->bytes_per_second;
    }
    return extra;
  }

  // As in brokerd/io/link.cpp, a frame that a cut holds up is sent when the cut is healed. It is
  // never sent if its sender hangs up first.
  void send_due(Side from) {
    const Side to = from == kOpener ? kAcceptor : kOpener;
    for (auto& outbox = ends_[from].outbox; !outbox.empty(); outbox.pop_front()) {
      auto& [frame, due, on_leaving] = outbox.front();
      if (due > network_.scheduler_.lab_now() && slowness(from, frame->size()) > Duration::zero())
        break;
      travel(to, [this, to, sent = std::move(frame)] { ends_[to].arrived.push_back(sent); });
      if (on_leaving) ends_[from].untold.push_back(std::move(on_leaving));
    }
    if (ends_[from].untold.empty() || is_cut()) return;
    if (phase_ != Phase::kBroken && !ends_[from].is_closed && !ends_[to].is_closed) {
      for (const Connection::OnLeaving& tell : ends_[from].untold) tell();
    }
    ends_[from].untold.clear();
  }

  template <class Action>
  void travel(Side to, Action arrive) {
    const Instant now = network_.scheduler_.now();
    Instant& arrival = ends_[to].last_arrival;
    arrival = std::max(arrival, now + network_.conditions_.delay());
    network_.scheduler_.after(arrival - now,
                              [link = shared_from_this(), arrive = std::move(arrive)] {
                                if (link->phase_ == Phase::kBroken) return;
                                arrive();
                                link->make_progress();
                              });
  }

  void offer(Side side) {
    if (!can_deliver(side)) return;
    ends_[side].loop->after(Duration::zero(),
                            [link = shared_from_this(), side] { link->deliver(side); });
  }

  void deliver(Side side) {
    if (!can_deliver(side)) return;
    End& end = ends_[side];
    std::optional<Bytes> frame = end.arrived.front();
    if (frame && side == kAcceptor && frame->size() >= sizeof(wire::ApiKey)) {
      const auto api = wire::load<wire::ApiKey>(frame->data());
      if (!spring(api, io::TrapMoment::kBeforeHandling) || is_cut()) return;
      if (end.loop->is_held() || end.loop->has_ended()) return offer(side);
      request_ = last_request_ = api;
    }
    if (frame) end.arrived.pop_front();  // The marker for the end of the stream stays in the queue.
    std::exchange(end.receiver, nullptr)(std::move(frame));
  }

  [[nodiscard]] bool spring(wire::ApiKey api, io::TrapMoment moment) {
    if (!(*trap_)(api, moment)) return true;
    reset();
    return false;
  }

  void accept();

  SimulatedNetwork& network_;
  std::pair<BrokerId, BrokerId> parties_;
  Endpoint at_;
  bool is_to_controller_ = false;
  Phase phase_ = Phase::kOpening;
  std::array<End, 2> ends_;
  const Trap* trap_ = nullptr;           // The acceptor's trap, once it has accepted.
  std::optional<wire::ApiKey> request_;  // The request that the acceptor is handling.
  wire::ApiKey last_request_{};          // The same, also after its trap has sprung.
};

class SimulatedNetwork::Socket : public Connection {
 public:
  Socket(std::shared_ptr<Link> link, Link::Side side, Loop& loop)
      : link_(std::move(link)), side_(side), loop_(loop) {}
  ~Socket() override { link_->close(side_); }

  void send_and_tell(wire::Frame frame, OnLeaving on_leaving) override {
    loop_.take_step();
    if (loop_.has_ended() || !link_->spring_reply_trap(side_) || loop_.has_ended()) return;
    if (loop_.can_send()) return link_->send(side_, as_received(frame), std::move(on_leaving));
    loop_.run([link = link_, side = side_, bytes = as_received(frame),
               tell = std::move(on_leaving)] { link->send(side, bytes, tell); });
  }
  void receive(Receiver receiver) override {
    // This covers a previous request that had no reply.
    if (!loop_.has_ended()) static_cast<void>(link_->spring_reply_trap(side_));
    link_->receive(side_, loop_, std::move(receiver));
  }
  [[nodiscard]] Endpoint peer() const override { return link_->peer_of(side_); }

 private:
  std::shared_ptr<Link> link_;
  Link::Side side_;
  Loop& loop_;
};

// As in a kernel's backlog, the connection waits for a paused process, and is reset if that dies.
void SimulatedNetwork::Link::accept() {
  const auto listener = network_.listeners_.find(to_string(at_));
  if (listener == network_.listeners_.end()) return reset();
  phase_ = Phase::kAccepted;
  trap_ = listener->second.trap;
  Loop& loop = *listener->second.loop;
  const auto socket = std::make_shared<std::unique_ptr<Connection>>(
      std::make_unique<Socket>(shared_from_this(), kAcceptor, loop));
  loop.run([socket, acceptor = listener->second.acceptor] { acceptor(std::move(*socket)); });
}

void SimulatedNetwork::review_faults() {
  for (const auto& link : open_links()) link->make_progress();
}

void SimulatedNetwork::break_connections(BrokerId party) {
  for (const auto& link : open_links()) {
    if (link->involves(party)) link->reset();
  }
}

std::vector<std::shared_ptr<SimulatedNetwork::Link>> SimulatedNetwork::open_links() {
  std::erase_if(links_, [](const auto& link) { return link.expired(); });
  return {links_.begin(), links_.end()};
}

std::optional<std::string> MemoryNetwork::listen(const Endpoint& at, Acceptor acceptor) {
  if (!network_.listeners_.try_emplace(to_string(at), &loop_, std::move(acceptor), &trap_).second) {
    return "address already in use";
  }
  addresses_.push_back(to_string(at));
  return std::nullopt;
}

void MemoryNetwork::stop_listening() {
  for (const std::string& address : std::exchange(addresses_, {}))
    network_.listeners_.erase(address);
}

std::unique_ptr<Connection> MemoryNetwork::connect(BrokerId peer, const Endpoint& at) {
  const auto link = std::make_shared<SimulatedNetwork::Link>(network_, self_, peer, at);
  if (network_.links_.size() == network_.links_.capacity())
    static_cast<void>(network_.open_links());
  network_.links_.push_back(link);
  link->open();
  return std::make_unique<SimulatedNetwork::Socket>(link, SimulatedNetwork::Link::kOpener, loop_);
}

Bytes as_received(const wire::Frame& frame) {
  constexpr std::size_t kSizeBytes = sizeof(std::int32_t);
  // Only a frame of several pieces shares a buffer with its sender.
  if (frame.size() == 1) return frame[0].slice(kSizeBytes, frame[0].size() - kSizeBytes);
  std::string whole;
  for (const Bytes& piece : frame) whole += piece.view();
  return Bytes::copy_of(std::string_view(whole).substr(kSizeBytes));
}

}  // namespace brokerlab::sim
