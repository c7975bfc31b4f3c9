// Wakes the loop whenever the lab's bell rings, which it does when the clock or the faults change.
// It is for KRaft mode. With ZooKeeper, the heartbeat thread does this too.
#pragma once
#include <atomic>
#include <functional>
#include <thread>

#include "brokerd/io/event_loop.h"

namespace brokerlab::io {

class BellWatch {
 public:
  BellWatch(EventLoop& loop, std::function<void()> on_ring);  // `on_ring` is called on the loop.
  ~BellWatch();

 private:
  void listen();

  EventLoop& loop_;
  std::function<void()> on_ring_;
  UvHandle<uv_async_t> wake_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace brokerlab::io
