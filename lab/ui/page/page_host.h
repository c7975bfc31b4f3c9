// What the page's logic needs of the program around it: of `ctl web`, or of a browser's Worker.
#pragma once
#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "lab/cluster/backend.h"
#include "lab/ui/page/feed.h"
#include "lab/ui/page/room.h"

namespace brokerlab::lab {

class PageHost {
 public:
  virtual ~PageHost() = default;

  virtual void publish(const std::function<void(PageFeed&)>& change) = 0;
  [[nodiscard]] virtual Duration real_time() {
    return std::chrono::steady_clock::now().time_since_epoch();
  }

  // The rest is only for a host with threads and sockets.

  [[nodiscard]] virtual bool has_room() const { return false; }
  virtual void update_room(const std::function<void(Room&)>& /*change*/) {}
  // From now on the host posts the scenes of this lab of real processes, or none if it is null.
  virtual void watch(const std::shared_ptr<Backend>& /*lab*/) {}
  // The host holds this lock whenever it calls the session. The session gives it up while it waits
  // for real processes.
  virtual void lock() {}
  virtual void unlock() {}

  void publish_part(const std::string& part, const Json& value) {
    publish([&](PageFeed& feed) { feed.set(part, value); });
  }
};

// Gives up the host's lock for a scope.
class HostUnlocked {
 public:
  explicit HostUnlocked(PageHost& host) : host_(host) { host_.unlock(); }
  HostUnlocked(const HostUnlocked&) = delete;
  HostUnlocked& operator=(const HostUnlocked&) = delete;
  ~HostUnlocked() { host_.lock(); }

 private:
  PageHost& host_;
};

// Holds it for a scope.
class HostLocked {
 public:
  explicit HostLocked(PageHost& host) : host_(host) { host_.lock(); }
  HostLocked(const HostLocked&) = delete;
  HostLocked& operator=(const HostLocked&) = delete;
  ~HostLocked() { host_.unlock(); }

 private:
  PageHost& host_;
};

}  // namespace brokerlab::lab
