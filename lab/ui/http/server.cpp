#include "lab/ui/http/server.h"

#include <fmt/core.h>
#include <httplib.h>

#include <atomic>
#include <thread>

#include "brokerd/base/text.h"
#include "brokerd/io/addresses.h"
#include "brokerd/io/peer_check.h"
#include "lab/command/errors.h"

namespace brokerlab::lab {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr time_t kSilenceMaxSeconds = 2;
constexpr std::size_t kRequestsPerConnectionMax = 10'000;

// A web site can point its own name at 127.0.0.1, and so have a browser read our answers for it.
bool is_addressed_to_us(const httplib::Request& request) {
  const std::string host = lower_case(request.get_header_value("Host"));
  const std::string name = host.substr(0, host.rfind(':'));
  return name == kLoopback || name == "localhost";
}

// The comparison takes the same time wherever the two differ, so that its time reveals nothing
// about the token.
bool is_token(std::string_view given, std::string_view token) {
  unsigned difference = given.size() == token.size() ? 0 : 1;
  for (std::size_t i = 0; i < std::min(given.size(), token.size()); ++i) {
    difference |= static_cast<unsigned char>(given[i] ^ token[i]);
  }
  return difference == 0;
}

bool may_act(const HttpOptions& options, const httplib::Request& request) {
  const std::string origin = request.get_header_value("Origin");
  return request.remote_addr == kLoopback && is_addressed_to_us(request) &&
         (origin.empty() || origin == "http://" + request.get_header_value("Host")) &&
         is_token(request.get_header_value("X-Brokerlab-Token"), options.token);
}

// This is not called for a client that may only look, so our own end is always on 127.0.0.1.
bool is_from_stranger(const HttpOptions& options, int port, const httplib::Request& request) {
  const auto ours = io::resolve({kLoopback, port});
  const auto theirs = io::resolve({request.remote_addr, request.remote_port});
  std::optional<io::LabFolder> lab;
  if (!options.lab_folder.empty()) lab = {options.lab_folder};
  return !ours || !theirs ||
         io::check_peer(lab, io::SocketAddress::of(*ours), io::SocketAddress::of(*theirs));
}

HttpResponse answer(const HttpOptions& options, int port, const HttpServer::Handler& handler,
                    const httplib::Request& request) {
  if (!options.shared && !is_addressed_to_us(request)) {
    return {403, "Ask for 127.0.0.1 or localhost.\n"};
  }
  const bool acts = request.method == "POST" && !options.token.empty();
  if (!acts && request.method != "GET" && request.method != "HEAD") {
    return {405, "That method is not served.\n"};
  }
  if (acts && !may_act(options, request)) {
    return {403, "You may only look. To act, open the address that `ctl web` printed.\n"};
  }
  if ((acts || !options.shared) && is_from_stranger(options, port, request)) {
    return {403,
            "This port serves only its owner and root. The owner can let others look with "
            "`ctl web --share`, or open the whole lab with `ctl up --allow-other-users`.\n"};
  }
  try {
    return handler({request.path, {request.params.begin(), request.params.end()}, acts});
  } catch (const std::exception& error) {
    return {500, fmt::format("{}\n", error.what())};
  }
}

}  // namespace

struct HttpServer::State {
  // The library's backlog is 5. A class that opens the page at once would wait on TCP's retries.
  struct Server : httplib::Server {
    void widen_backlog() { ::listen(svr_sock_, SOMAXCONN); }
  };
  Server server;
  int port = 0;
  std::atomic<bool> ended = false;
  std::thread listener;
};

HttpServer::HttpServer(const HttpOptions& options, Handler handler)
    : state_(std::make_unique<State>()) {
  State::Server& server = state_->server;
  server.new_task_queue = [] { return new httplib::ThreadPool(kHttpConnectionsMax); };
  // The library's default, SO_REUSEPORT, would let two labs share a port and take turns to answer.
  server.set_socket_options([](socket_t socket) {
    const int on = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  });
  server.set_keep_alive_timeout(kSilenceMaxSeconds);
  server.set_read_timeout(kSilenceMaxSeconds);
  server.set_keep_alive_max_count(kRequestsPerConnectionMax);
  server.set_tcp_nodelay(true);
  server.set_default_headers({{"X-Content-Type-Options", "nosniff"},
                              {"X-Frame-Options", "DENY"},
                              {"Cache-Control", "no-store"}});
  server.set_pre_routing_handler([options, &port = state_->port, handler = std::move(handler)](
                                     const httplib::Request& request, httplib::Response& response) {
    // The library would compress the answer, which costs more than it saves here.
    const_cast<httplib::Request&>(request).headers.erase("Accept-Encoding");
    const HttpResponse answered = answer(options, port, handler, request);
    response.status = answered.status;
    response.set_content(answered.body, answered.content_type);
    return httplib::Server::HandlerResponse::Handled;
  });

  const int port = options.port;
  const char* const address = options.shared ? "0.0.0.0" : kLoopback;
  state_->port = port == 0 ? server.bind_to_any_port(address) : port;
  if (port == 0 ? state_->port < 0 : !server.bind_to_port(address, port)) {
    throw Refused(fmt::format(
        "Cannot listen on port {}: it is taken or reserved. Choose another with --port.", port));
  }
  server.widen_backlog();
  state_->listener = std::thread([state = state_.get()] {
    state->server.listen_after_bind();
    state->ended = true;
  });
  // Until the server runs, stop() would do nothing.
  while (!server.is_running() && !state_->ended) std::this_thread::yield();
}

HttpServer::~HttpServer() {
  state_->server.stop();
  state_->listener.join();
}

int HttpServer::port() const { return state_->port; }

std::string HttpServer::url() const { return fmt::format("http://{}:{}", kLoopback, state_->port); }

}  // namespace brokerlab::lab
