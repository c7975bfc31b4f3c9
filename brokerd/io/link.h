// A TCP connection to which the lab's faults apply.
//
// During a cut nothing passes in either direction, and not even the end of the stream is seen, so
// each side learns only by its own timeout. What was under way arrives after the heal. The kernel
// completes handshakes whatever we do, so a connection that is accepted during a cut is parked, and
// dropped unread if its client gives up first.
#pragma once
#include <deque>
#include <set>

#include "brokerd/io/event_loop.h"
#include "brokerd/io/tcp_socket.h"
#include "brokerd/io/traps.h"

namespace brokerlab::io {

class Link;

// Whose port a link leads to. A combined node has both kinds, and some cuts apply to only one.
enum class PortKind { kBroker, kController };

// What all of a broker's links share.
struct Links {
  EventLoop& loop;
  BrokerId self;
  shm::Voters voters;
  Journal& journal;
  Traps& traps;
  Tap& tap;
  std::set<Link*> all;
  Instant sending_until;  // Under a rate limit, when the frames so far will have passed.
  Instant receiving_until;
  SocketMemory memory;
};

class Link : public Connection {
 public:
  Link(Links& links, uv_stream_t* listener, PortKind port, std::size_t request_bytes_max);
  Link(Links& links, BrokerId peer, PortKind port, Endpoint at);
  ~Link() override { links_.all.erase(this); }

  void send_and_tell(wire::Frame frame, OnLeaving on_leaving) override;
  void receive(Receiver receiver) override;
  [[nodiscard]] Endpoint peer() const override { return peer_; }

  [[nodiscard]] int descriptor() const { return socket_.descriptor(); }
  [[nodiscard]] bool is_from_client() const { return opener_ == shm::kClients; }
  void on_faults_changed() { advance_at(links_.loop.now()); }

 private:
  struct Outgoing {
    wire::Frame frame;
    Instant due;
    OnLeaving on_leaving;
  };

  Link(Links& links, std::size_t frame_bytes_max);
  [[nodiscard]] bool is_cut() const;
  [[nodiscard]] const shm::Fault* slowness() const;
  [[nodiscard]] const shm::Fault* delay() const;
  [[nodiscard]] Instant passage_ends(Instant& busy_until, std::size_t bytes) const;
  [[nodiscard]] bool is_due(Instant due);
  void advance_at(Instant time);
  void advance();
  void send_what_is_due();
  void deliver_frame();
  void note_stopped_frame(const wire::Frame& frame);
  void note_stopped_client();
  void learn_of_request(const Bytes& frame);
  void spring_reply_trap();
  void hand_over(std::optional<Bytes> frame);

  Links& links_;
  TcpSocket socket_;
  Endpoint peer_;
  shm::Party opener_ = 0;
  shm::Party acceptor_ = 0;
  PortKind port_ = PortKind::kBroker;
  bool accepted_ = false;
  bool dialled_ = false;
  bool parked_ = false;
  bool hung_up_ = false;                         // By a trap.
  std::optional<wire::ApiKey> trapped_request_;  // Being handled, with a trap set for its reply.
  wire::ApiKey request_{};  // These three are for the tap, on an accepted link.
  std::optional<std::string> client_id_;
  bool has_noted_stop_ = false;  // Of the request that is next to be delivered.
  std::deque<Outgoing> outbox_;
  std::optional<Instant> next_frame_due_;
  Receiver receiver_;
  Timer timer_;
};

}  // namespace brokerlab::io
