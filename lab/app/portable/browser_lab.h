// The whole lab for a program with one thread and no socket, such as a browser's Worker. Text goes
// in and text comes out, and no call waits.
#pragma once
#include <string>

#include "lab/ui/page/page_session.h"

namespace brokerlab::lab {

class BrowserLab : private PageHost {
 public:
  BrowserLab();

  // Takes {"path": "/command", "values": {"line": "kill 2"}}, and answers in JSON. It never throws.
  [[nodiscard]] std::string request(const std::string& json);
  // Lets real time pass. Returns what is new, as `GET /state` would, or "" if nothing is.
  [[nodiscard]] std::string tick();

 private:
  void publish(const std::function<void(PageFeed&)>& change) override { change(feed_); }

  PageFeed feed_;
  std::string run_sent_;
  std::int64_t version_sent_ = 0;
  PageSession session_;
};

}  // namespace brokerlab::lab
