// Connect, send, read one frame, close. It fails by a refused connection (the broker is down), a
// reset (it died, or hung up), or silence (it is paused, or the link is cut).
#include <fmt/core.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <cstring>

#include "brokerd/wire/frame_splitter.h"
#include "lab/backends/process/process_clients.h"
#include "lab/backends/process/socket.h"
#include "lab/cluster/files.h"
#include "lab/cluster/protocol/call.h"

namespace brokerlab::lab {
namespace {

// A larger reply cannot be from a broker.
constexpr std::size_t kReplyBytesMax = std::size_t{100} << 20;
constexpr int kReplyPollMs = 20;
constexpr int kLingerMs = 250;

struct BrokenConnection : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Exchange {
 public:
  Exchange(const PortGuard& port_guard, const BrokerStatus& broker, const wire::Frame& request)
      : broker_(broker), socket_(open_client_socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0)) {
    if (!socket_.is_open()) throw_system_error("open a socket to", to_string(broker.endpoint));
    for (const Bytes& piece : request) request_ += piece.view();
    connect(port_guard);
  }

  // Each of these two functions does as much as it can without a long wait, and returns true when
  // it is done.
  bool send() {
    while (sent_ < request_.size()) {
      if (!ready(POLLOUT)) return false;
      const ssize_t size =
          ::send(socket_.get(), request_.data() + sent_, request_.size() - sent_, MSG_NOSIGNAL);
      if (size < 0 && errno != EAGAIN) fail(std::strerror(errno));
      if (size > 0) sent_ += size;
    }
    return true;
  }

  bool receive(Bytes& reply) {
    while (ready(POLLIN)) {
      const std::span<char> space = splitter_.space();
      const ssize_t size = ::recv(socket_.get(), space.data(), space.size(), 0);
      if (size < 0 && errno == EAGAIN) return false;
      if (size <= 0) fail(size == 0 ? "it closed the connection" : std::strerror(errno));
      splitter_.received(size);
      if (splitter_.bad_size()) throw_garbled_reply(broker_);
      if (const auto frame = splitter_.next()) {
        reply = *frame;
        return true;
      }
    }
    return false;
  }

  // A broker cannot find out which user owns a socket that is closed. So a writer that expects no
  // reply keeps it open until the broker has hung up, or until the keeper has had time to see the
  // waiting connection.
  void linger() const {
    ::shutdown(socket_.get(), SHUT_WR);
    (void)ready(POLLIN, kLingerMs);
  }

 private:
  void connect(const PortGuard& port_guard) {
    const addrinfo wanted{.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    const std::string port = std::to_string(broker_.endpoint.port);
    const int status = ::getaddrinfo(broker_.endpoint.host.c_str(), port.c_str(), &wanted, &found);
    if (status != 0) fail(::gai_strerror(status));
    const int cause = port_guard.connect(socket_.get(), found->ai_addr, found->ai_addrlen);
    ::freeaddrinfo(found);
    if (cause != 0) fail(std::strerror(cause));
  }

  [[nodiscard]] bool ready(short events, int wait_ms = kReplyPollMs) const {
    pollfd entry{.fd = socket_.get(), .events = events};
    return ::poll(&entry, 1, wait_ms) > 0;
  }

  [[noreturn]] static void fail(const char* cause) { throw BrokenConnection(cause); }

  const BrokerStatus& broker_;
  Descriptor socket_;
  std::string request_;
  std::size_t sent_ = 0;
  wire::FrameSplitter splitter_{kReplyBytesMax};
};

}  // namespace

CallResult ProcessClients::exchange(Context& context, const BrokerStatus& broker, wire::ApiKey api,
                                    const wire::Frame& request, const CallOptions& options) try {
  Exchange connection(PortGuard(context), broker, request);
  Bytes reply;
  bool done = false;
  const Wait wait{.what = fmt::format("broker {} to answer {}", broker.id, to_string(api)),
                  .timeout = options.timeout};
  (void)context.wait_until(wait, [&] {
    done = connection.send() && (!options.expects_reply || connection.receive(reply));
    return done || (options.should_give_up && options.should_give_up());
  });
  if (done && !options.expects_reply) connection.linger();
  return done ? CallResult{reply} : CallResult{};
} catch (const BrokenConnection& broken) {
  return {.breakage = broken.what()};
}

}  // namespace brokerlab::lab
