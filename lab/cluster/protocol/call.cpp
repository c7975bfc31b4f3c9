// Connect, send, read one frame, close. It fails by a refused connection (the broker is down), a
// reset (it died, or hung up), or silence (it is paused, or the link is cut).
#include "lab/cluster/protocol/call.h"

#include <fmt/core.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include <cstring>

#include "brokerd/base/text.h"
#include "brokerd/wire/frame_splitter.h"
#include "lab/backends/process/clients/socket.h"
#include "lab/cluster/files.h"
#include "lab/cluster/stand_in.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kReplyBytesMax = std::size_t{100} << 20;  // More is not from a broker.
constexpr int kReplyPollMs = 20;
constexpr int kLingerMs = 250;

[[noreturn]] void throw_broken(const BrokerStatus& broker, std::string_view cause) {
  throw NoAnswer(fmt::format("Broker {} at {} did not answer: {}", broker.id,
                             printable(to_string(broker.endpoint)), lower_case(cause)),
                 Error::kNetworkException);
}

class Exchange {
 public:
  Exchange(const PortGuard& port_guard, const BrokerStatus& broker, const wire::Frame& request)
      : broker_(broker), socket_(open_client_socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0)) {
    if (!socket_.is_open()) throw_system_error("open a socket to", to_string(broker.endpoint));
    for (const Bytes& piece : request) request_ += piece.view();
    connect(port_guard);
  }

  // Each of these two gets on as far as it can without a long wait, and says whether it is done.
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

  // A broker cannot ask whose a closed socket is. So a writer that expects no reply stays until the
  // broker has hung up, or until the keeper has had time to see it wait.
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

  [[noreturn]] void fail(std::string_view cause) const { throw_broken(broker_, cause); }

  const BrokerStatus& broker_;
  Descriptor socket_;
  std::string request_;
  std::size_t sent_ = 0;
  wire::FrameSplitter splitter_{kReplyBytesMax};
};

// These two give nothing after silence.
std::optional<Bytes> exchange_over_tcp(Context& context, const BrokerStatus& broker,
                                       wire::ApiKey api, const wire::Frame& request,
                                       const CallOptions& patience) {
  Exchange connection(PortGuard(context.folder), broker, request);
  Bytes reply;
  bool done = false;
  const Wait wait{.what = fmt::format("broker {} to answer {}", broker.id, to_string(api)),
                  .timeout = patience.timeout};
  (void)context.wait_until(wait, [&] {
    done = connection.send() && (!patience.expects_reply || connection.receive(reply));
    return done || (patience.hopeless && patience.hopeless());
  });
  if (done && !patience.expects_reply) connection.linger();
  return done ? std::optional(reply) : std::nullopt;
}

std::optional<Bytes> exchange_in_memory(Context& context, const BrokerStatus& broker,
                                        const wire::Frame& request, const CallOptions& patience) {
  const StandIn::Reply reply = context.stand_in()->exchange(broker.id, request, patience);
  if (reply.hung_up) throw_broken(broker, "it closed the connection");
  return reply.frame;
}

}  // namespace

Duration real_time() { return std::chrono::steady_clock::now().time_since_epoch(); }

std::int32_t in_milliseconds(Duration span) {
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(span / Milliseconds(1), 1, INT32_MAX));
}

Bytes exchange(Context& context, const BrokerStatus& broker, wire::ApiKey api,
               const wire::Frame& request, const CallOptions& patience) {
  // Its port may have passed to another program, even to a broker of another lab.
  if (broker.state == ProcessState::kStopped) {
    throw NoAnswer(fmt::format("Broker {} is not running", broker.id), Error::kNetworkException);
  }
  const Duration began = context.client_time();
  const auto reply = context.stand_in()
                         ? exchange_in_memory(context, broker, request, patience)
                         : exchange_over_tcp(context, broker, api, request, patience);
  if (reply) return *reply;
  throw NoAnswer(
      fmt::format("Broker {} did not answer {} within {}", broker.id, to_string(api),
                  format_duration(std::min(context.client_time() - began, patience.timeout))),
      Error::kRequestTimedOut);
}

void throw_garbled_reply(const BrokerStatus& broker) {
  throw std::runtime_error(
      fmt::format("What answered at {} does not speak Kafka's protocol. Look at `ctl logs {}`.",
                  printable(to_string(broker.endpoint)), broker.id));
}

void throw_refusal(const std::string& what, Error error,
                   const std::optional<std::string>& explanation) {
  const std::string detail = explanation ? " " + printable(*explanation) : "";
  throw Refused(fmt::format("{}: {}.{}", what, to_string(error), detail), {to_string(error)});
}

}  // namespace brokerlab::lab
