#include "lab/ui/http/server.h"

#include <fmt/core.h>
#include <httplib.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "brokerd/base/text.h"
#include "brokerd/io/addresses.h"
#include "brokerd/io/peer_check.h"
#include "lab/command/errors.h"
#include "lab/ui/http/guard/size_guard.h"

namespace brokerlab::lab {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr time_t kSilenceMaxSeconds = 2;
constexpr std::size_t kRequestsPerConnectionMax = 10'000;
// On a shared server. That leaves 4 KiB for each request, and a browser's has under 1 KiB.
constexpr std::size_t kSharedRequestsPerConnectionMax = 64;
constexpr std::uint64_t kSharedBytesPerConnectionMax = std::uint64_t{256} << 10;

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

bool is_from_another_site(const httplib::Request& request) {
  const std::string origin = request.get_header_value("Origin");
  return !origin.empty() && origin != "http://" + request.get_header_value("Host");
}

bool has_body(const httplib::Request& request) {
  return request.has_header("Transfer-Encoding") ||
         (request.has_header("Content-Length") &&
          request.get_header_value("Content-Length") != "0");
}

bool may_act(const HttpOptions& options, const httplib::Request& request) {
  return request.remote_addr == kLoopback && is_addressed_to_us(request) &&
         !is_from_another_site(request) &&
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

// Nothing if the request may be served.
std::optional<HttpResponse> refusal_of(const HttpOptions& options, int port,
                                       const httplib::Request& request) {
  if (!options.shared && !is_addressed_to_us(request)) {
    return HttpResponse{403, "Ask for 127.0.0.1 or localhost.\n"};
  }
  const bool posts = request.method == "POST" && !options.token.empty();
  const bool votes = posts && options.shared && request.path == kVotePath;
  const bool acts = posts && !votes;
  if (votes && has_body(request))
    return HttpResponse{413, "A vote has no body. Put it in the query.\n"};
  if (votes && is_from_another_site(request))
    return HttpResponse{403, "Another site may not vote.\n"};
  if (!posts && request.method != "GET" && request.method != "HEAD") {
    return HttpResponse{405, "That method is not served.\n"};
  }
  if (acts && !may_act(options, request)) {
    return HttpResponse{403,
                        "You may only look. To act, open the address that `ctl web` printed.\n"};
  }
  if ((acts || !options.shared) && is_from_stranger(options, port, request)) {
    return HttpResponse{
        403,
        "This port serves only its owner and root. The owner can let others look with "
        "`ctl web --share`, or open the whole lab with `ctl up --allow-other-users`.\n"};
  }
  if (acts && has_body(request)) {
    const auto length = parse_integer(request.get_header_value("Content-Length"));
    if (options.shared || request.has_header("Transfer-Encoding") || !length || *length < 0 ||
        *length > std::int64_t{kHttpBodyBytesMax}) {
      return HttpResponse{413, "That text is too long for the page.\n"};
    }
  }
  return std::nullopt;
}

HttpResponse answer(const HttpOptions& options, const HttpServer::Handler& handler,
                    const httplib::Request& request) {
  const bool posts = request.method == "POST";
  const bool votes = posts && options.shared && request.path == kVotePath;
  const bool acts = posts && !votes;
  try {
    using enum HttpRequest::Kind;
    return handler({.path = request.path,
                    .query = {request.params.begin(), request.params.end()},
                    .kind = votes  ? kVote
                            : acts ? kAct
                                   : kLook,
                    .address = request.remote_addr,
                    .body = request.body});
  } catch (const std::exception& error) {
    return {500, fmt::format("{}\n", error.what())};
  }
}

void write_response(const HttpResponse& answered, httplib::Response& response) {
  response.status = answered.status;
  response.set_content(answered.body, answered.content_type);
}

// The library's pool would accept every connection at once, until no file could be opened. This one
// makes the listener wait for a free thread.
class BoundedThreadPool : public httplib::TaskQueue {
 public:
  using Enqueued = decltype(std::declval<httplib::TaskQueue&>().enqueue({}));  // By the version.

  explicit BoundedThreadPool(std::atomic<std::size_t>& busy) : busy_(busy) {}

  Enqueued enqueue(std::function<void()> serve) override {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [this] { return busy_ < kHttpConnectionsMax; });
    ++busy_;
    return pool_.enqueue([this, serve = std::move(serve)] {
      serve();
      const std::scoped_lock freeing(mutex_);
      --busy_;
      freed_.notify_one();
    });
  }
  void shutdown() override { pool_.shutdown(); }

 private:
  std::atomic<std::size_t>& busy_;
  std::mutex mutex_;
  std::condition_variable freed_;
  httplib::ThreadPool pool_{kHttpConnectionsMax};
};

}  // namespace

struct HttpServer::State {
  // The library's backlog is 5. A class that opens the page at once would wait on TCP's retries.
  struct Server : httplib::Server {
    void widen_backlog() { ::listen(svr_sock_, SOMAXCONN); }
  };
  Server server;
  int port = 0;
  std::atomic<std::size_t> busy_threads = 0;
  std::atomic<bool> ended = false;
  std::thread listener;
  std::jthread size_guard;
};

HttpServer::HttpServer(const HttpOptions& options, Handler handler)
    : state_(std::make_unique<State>()) {
  State::Server& server = state_->server;
  server.new_task_queue = [state = state_.get()] {
    return new BoundedThreadPool(state->busy_threads);
  };
  // The library's default, SO_REUSEPORT, would let two labs share a port and take turns to answer.
  server.set_socket_options([](socket_t socket) {
    const int on = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  });
  server.set_keep_alive_timeout(kSilenceMaxSeconds);
  server.set_read_timeout(kSilenceMaxSeconds);
  server.set_keep_alive_max_count(options.shared ? kSharedRequestsPerConnectionMax
                                                 : kRequestsPerConnectionMax);
  server.set_tcp_nodelay(true);
  server.set_default_headers({{"X-Content-Type-Options", "nosniff"},
                              {"X-Frame-Options", "DENY"},
                              {"Cache-Control", "no-store"}});
  const auto serve = [options, handler = std::move(handler)](const httplib::Request& request,
                                                             httplib::Response& response) {
    write_response(answer(options, handler, request), response);
  };
  server.Post("/[a-z/]{1,40}", serve);
  server.set_pre_routing_handler([options, state = state_.get(), serve](
                                     const httplib::Request& request, httplib::Response& response) {
    // The library would compress the answer, which costs more than it saves here.
    httplib::Headers& headers = const_cast<httplib::Request&>(request).headers;
    headers.erase("Accept-Encoding");
    // In a crowd, nobody may keep a thread between requests. The reply repeats this header. A body
    // may be left unread, so that connection is of no further use either.
    if (state->busy_threads > kHttpConnectionsMax / 2 || has_body(request)) {
      headers.erase("Connection");
      headers.emplace("Connection", "close");
    }
    if (const auto refusal = refusal_of(options, state->port, request)) {
      write_response(*refusal, response);
    } else if (request.method == "POST" && has_body(request)) {
      return httplib::Server::HandlerResponse::Unhandled;  // The library reads it, and calls
                                                           // `serve`.
    } else {
      serve(request, response);
    }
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
  if (options.shared)
    state_->size_guard = guard_connection_size(state_->port, kSharedBytesPerConnectionMax);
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
