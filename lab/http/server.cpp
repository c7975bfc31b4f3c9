#include "lab/http/server.h"

#include <fmt/core.h>
#include <httplib.h>

#include <atomic>
#include <thread>

#include "brokerd/base/text.h"
#include "lab/command/errors.h"

namespace brokerlab::lab {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
// A connection holds a thread until it has been silent for kSilenceMax. More wait their turn.
constexpr std::size_t kConnectionsMax = 16;
constexpr time_t kSilenceMaxSeconds = 2;

// A web site can point its own name at 127.0.0.1, and so have a browser read our answers for it.
bool is_addressed_to_us(const httplib::Request& request) {
  const std::string host = lower_case(request.get_header_value("Host"));
  const std::string name = host.substr(0, host.rfind(':'));
  return name == kLoopback || name == "localhost";
}

HttpResponse answer(const HttpServer::Handler& handler, const httplib::Request& request) {
  if (!is_addressed_to_us(request)) return {403, "Ask for 127.0.0.1 or localhost.\n"};
  if (request.method != "GET" && request.method != "HEAD") return {405, "Only GET is served.\n"};
  try {
    return handler(request.path);
  } catch (const std::exception& error) {
    return {500, fmt::format("{}\n", error.what())};
  }
}

}  // namespace

struct HttpServer::State {
  httplib::Server server;
  int port = 0;
  std::atomic<bool> ended = false;
  std::thread listener;
};

HttpServer::HttpServer(int port, Handler handler) : state_(std::make_unique<State>()) {
  httplib::Server& server = state_->server;
  server.new_task_queue = [] { return new httplib::ThreadPool(kConnectionsMax); };
  // The library's default, SO_REUSEPORT, would let two labs share a port and take turns to answer.
  server.set_socket_options([](socket_t socket) {
    const int on = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  });
  server.set_keep_alive_timeout(kSilenceMaxSeconds);
  server.set_read_timeout(kSilenceMaxSeconds);
  server.set_default_headers({{"X-Content-Type-Options", "nosniff"}});
  server.set_pre_routing_handler(
      [handler = std::move(handler)](const httplib::Request& request, httplib::Response& response) {
        const HttpResponse answered = answer(handler, request);
        response.status = answered.status;
        response.set_content(answered.body, answered.content_type);
        return httplib::Server::HandlerResponse::Handled;
      });

  state_->port = port == 0 ? server.bind_to_any_port(kLoopback) : port;
  if (port == 0 ? state_->port < 0 : !server.bind_to_port(kLoopback, port)) {
    throw Refused(fmt::format(
        "Cannot listen on port {}: it is taken or reserved. Choose another with --port.", port));
  }
  state_->listener = std::thread([state = state_.get()] {
    state->server.listen_after_bind();
    state->ended = true;
  });
  // Until it runs, stop() would do nothing.
  while (!server.is_running() && !state_->ended) std::this_thread::yield();
}

HttpServer::~HttpServer() {
  state_->server.stop();
  state_->listener.join();
}

std::string HttpServer::url() const { return fmt::format("http://{}:{}", kLoopback, state_->port); }

}  // namespace brokerlab::lab
