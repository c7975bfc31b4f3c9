// The room of `web --share`: the requests of its phones and of its teacher. Any thread may use it.
#pragma once
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "lab/ui/http/server.h"
#include "lab/ui/http/viewer_updates.h"
#include "lab/ui/page/room.h"

namespace brokerlab::lab {

class SharedRoom {
 public:
  explicit SharedRoom(ViewerUpdates& updates) : updates_(updates) {}

  void invite_to(const std::string& url);  // The address that the QR code holds.
  // Runs `change` under the lock, and tells the viewers of the result.
  void update(const std::function<void(Room&)>& change);
  // Nothing if the request is not for the room.
  [[nodiscard]] std::optional<HttpResponse> answer(const HttpRequest& request);

 private:
  [[nodiscard]] HttpResponse take_vote(const HttpRequest& request);
  void post();

  ViewerUpdates& updates_;
  std::mutex mutex_;
  Room room_;
  std::string url_;
  Json invitation_;
};

}  // namespace brokerlab::lab
