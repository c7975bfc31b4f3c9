#include "lab/sim/network.h"

#include <array>
#include <deque>

namespace brokerlab::sim {

// One connection. It lasts while either side holds it, or something is on its way.
class Fabric::Link : public std::enable_shared_from_this<Link> {
 public:
  enum Side { kOpener, kAcceptor };

  Link(Fabric& fabric, BrokerId opener, BrokerId acceptor, Endpoint at)
      : fabric_(fabric), parties_(opener, acceptor), at_(std::move(at)) {}

  void open() {
    travel(kAcceptor, [this] { phase_ = Phase::kKnocking; });
  }

  // Nothing in place of a frame ends the stream.
  void send(Side from, std::optional<Bytes> frame) {
    const Side to = from == kOpener ? kAcceptor : kOpener;
    travel(to, [this, to, frame = std::move(frame)] { ends_[to].arrived.push_back(frame); });
  }

  void receive(Side side, Loop& loop, Connection::Receiver receiver) {
    ends_[side].loop = &loop;
    ends_[side].receiver = std::move(receiver);
    offer(side);
  }

  void close(Side side) {
    ends_[side].receiver = nullptr;
    // Its handshake never got through, so neither did what it sent.
    if (phase_ != Phase::kAccepted && is_cut()) phase_ = Phase::kBroken;
    send(side, std::nullopt);
  }

  void reset() {
    phase_ = Phase::kBroken;
    for (End& end : ends_) end.arrived = {std::nullopt};
    make_progress();
  }

  void make_progress() {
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
  struct End {
    std::deque<std::optional<Bytes>> arrived;
    Instant last_arrival;
    Loop* loop = nullptr;  // Valid while there is a receiver.
    Connection::Receiver receiver;
  };

  [[nodiscard]] bool is_cut() const { return fabric_.cuts_.contains(parties_); }
  [[nodiscard]] bool can_deliver(Side side) const {
    return ends_[side].receiver && !ends_[side].arrived.empty() && !is_cut();
  }

  void travel(Side to, Task arrive) {
    const Instant now = fabric_.scheduler_.now();
    Instant& arrival = ends_[to].last_arrival;
    arrival = std::max(arrival, now + fabric_.latency_.draw(fabric_.dice_));
    fabric_.scheduler_.after(arrival - now,
                             [link = shared_from_this(), arrive = std::move(arrive)] {
                               if (link->phase_ == Phase::kBroken) return;
                               arrive();
                               link->make_progress();
                             });
  }

  void offer(Side side) {
    if (!can_deliver(side)) return;
    ends_[side].loop->after(Duration::zero(), [link = shared_from_this(), side] {
      if (!link->can_deliver(side)) return;
      End& end = link->ends_[side];
      const std::optional<Bytes> frame = end.arrived.front();
      if (frame) end.arrived.pop_front();  // The end of the stream stays.
      std::exchange(end.receiver, nullptr)(frame);
    });
  }

  void accept();

  Fabric& fabric_;
  std::pair<BrokerId, BrokerId> parties_;
  Endpoint at_;
  Phase phase_ = Phase::kOpening;
  std::array<End, 2> ends_;
};

class Fabric::Socket : public Connection {
 public:
  Socket(std::shared_ptr<Link> link, Link::Side side, Loop& loop)
      : link_(std::move(link)), side_(side), loop_(loop) {}
  ~Socket() override { link_->close(side_); }

  void send(wire::Frame frame) override {
    if (!loop_.has_ended()) link_->send(side_, as_received(frame));
  }
  void receive(Receiver receiver) override { link_->receive(side_, loop_, std::move(receiver)); }
  [[nodiscard]] Endpoint peer() const override { return link_->peer_of(side_); }

 private:
  std::shared_ptr<Link> link_;
  Link::Side side_;
  Loop& loop_;
};

// As in a kernel's backlog, the connection waits for a paused process, and is reset if that dies.
void Fabric::Link::accept() {
  const auto listener = fabric_.listeners_.find(to_string(at_));
  if (listener == fabric_.listeners_.end()) return reset();
  phase_ = Phase::kAccepted;
  Loop& loop = *listener->second.loop;
  const auto socket = std::make_shared<std::unique_ptr<Connection>>(
      std::make_unique<Socket>(shared_from_this(), kAcceptor, loop));
  loop.run([socket, acceptor = listener->second.acceptor] { acceptor(std::move(*socket)); });
}

void Fabric::heal() {
  cuts_.clear();
  for (const auto& link : open_links()) link->make_progress();
}

void Fabric::break_connections(BrokerId party) {
  for (const auto& link : open_links()) {
    if (link->involves(party)) link->reset();
  }
}

std::vector<std::shared_ptr<Fabric::Link>> Fabric::open_links() {
  std::erase_if(links_, [](const auto& link) { return link.expired(); });
  return {links_.begin(), links_.end()};
}

std::optional<std::string> MemoryNetwork::listen(const Endpoint& at, Acceptor acceptor) {
  if (!fabric_.listeners_.try_emplace(to_string(at), &loop_, std::move(acceptor)).second) {
    return "address already in use";
  }
  address_ = to_string(at);
  return std::nullopt;
}

void MemoryNetwork::stop_listening() { fabric_.listeners_.erase(std::exchange(address_, "")); }

std::unique_ptr<Connection> MemoryNetwork::connect(BrokerId peer, const Endpoint& at) {
  const auto link = std::make_shared<Fabric::Link>(fabric_, self_, peer, at);
  fabric_.links_.push_back(link);
  link->open();
  return std::make_unique<Fabric::Socket>(link, Fabric::Link::kOpener, loop_);
}

Bytes as_received(const wire::Frame& frame) {
  std::string whole;
  for (const Bytes& piece : frame) whole += piece.view();
  return Bytes::copy_of(std::string_view(whole).substr(sizeof(std::int32_t)));
}

}  // namespace brokerlab::sim
