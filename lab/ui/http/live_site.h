// The page's session behind a web server. Requests come on the server's threads, and one more
// thread gives the session its ticks.
#pragma once
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "lab/ui/http/observer.h"
#include "lab/ui/http/server.h"
#include "lab/ui/http/shared_room.h"
#include "lab/ui/page/page_session.h"

namespace brokerlab::lab {

class LiveSite : private PageHost {
 public:
  // With a `script`, that file is started. Throws BadUsage if it has a mistake.
  LiveSite(PageOptions options, bool shared, const std::optional<std::string>& script);
  ~LiveSite() override { close(); }

  void invite_to(const std::string& url) { room_->invite_to(url); }
  [[nodiscard]] HttpResponse answer(const HttpRequest& request);
  void close();  // Ends every wait.

 private:
  void publish(const std::function<void(PageFeed&)>& change) override { updates_.publish(change); }
  [[nodiscard]] bool has_room() const override { return room_.has_value(); }
  void update_room(const std::function<void(Room&)>& change) override;
  void watch(const std::shared_ptr<Backend>& lab) override { observer_.turn_to(lab); }
  void lock() override { mutex_.lock(); }
  void unlock() override { mutex_.unlock(); }

  [[nodiscard]] HttpResponse act(const HttpRequest& request);
  void keep_ticking(const std::stop_token& stop);

  std::string document_;
  ViewerUpdates updates_;
  Observer observer_{updates_};
  std::optional<SharedRoom> room_;

  std::mutex mutex_;
  std::condition_variable acted_;
  std::optional<PageSession> session_;
  std::jthread ticker_;
};

}  // namespace brokerlab::lab
