// A web server for this machine alone. It keeps cpp-httplib's header out of every other file.
#pragma once
#include <functional>
#include <memory>
#include <string>

namespace brokerlab::lab {

struct HttpResponse {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
};

class HttpServer {
 public:
  // Answers a GET. It runs on the server's threads, several at once. If it throws, the answer is
  // status 500 with the message.
  using Handler = std::function<HttpResponse(const std::string& path)>;

  // Serves on 127.0.0.1 until it is destroyed. Port 0 is any. Throws Refused if the port is taken.
  HttpServer(int port, Handler handler);
  ~HttpServer();

  [[nodiscard]] std::string url() const;  // "http://127.0.0.1:9404"

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace brokerlab::lab
