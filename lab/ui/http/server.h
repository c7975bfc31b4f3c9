// A small web server. It keeps cpp-httplib's header out of every other file.
#pragma once
#include <functional>
#include <map>
#include <memory>
#include <string>

namespace brokerlab::lab {

// A connection holds a thread until it has been silent for 2 s. More than these wait their turn in
// the kernel's queue, where they use none of this process's file descriptors.
inline constexpr std::size_t kHttpConnectionsMax = 160;

inline constexpr std::size_t kHttpBodyBytesMax = std::size_t{1} << 20;

// The one path to which anybody may POST, on a shared server.
inline constexpr const char* kVotePath = "/vote";

struct HttpRequest {
  enum class Kind {
    kLook,  // GET or HEAD.
    kAct,   // A POST that has passed the checks of HttpOptions::token.
    kVote,  // A POST to kVotePath.
  };
  std::string path;
  std::map<std::string, std::string> query;
  Kind kind = Kind::kLook;
  std::string address;  // The sender's IP address.
  std::string body;     // Only of a kAct, and not on a shared server.

  [[nodiscard]] std::string value(const std::string& name) const {
    return query.contains(name) ? query.at(name) : "";
  }
};

struct HttpResponse {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
};

struct HttpOptions {
  int port = 0;  // 0 is any.
  // A POST must have it in X-Brokerlab-Token, come from this machine, and name no foreign Origin.
  // With none, there is only GET.
  std::string token;
  // Other users and other machines may GET, and vote. If false, it serves only the users whom the
  // lab's brokers serve.
  bool shared = false;
  std::string lab_folder;  // Empty if it shows no lab.
};

class HttpServer {
 public:
  // It runs on the server's threads, several at once. If it throws, the answer is status 500 with
  // the message.
  using Handler = std::function<HttpResponse(const HttpRequest&)>;

  // Serves until it is destroyed. Throws Refused if the port is taken.
  HttpServer(const HttpOptions& options, Handler handler);
  ~HttpServer();

  [[nodiscard]] int port() const;
  [[nodiscard]] std::string url() const;  // "http://127.0.0.1:9404"

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace brokerlab::lab
