// The signals that stop a broker. SIGTERM and SIGINT ask for a controlled shutdown, as in Kafka.
// SIGUSR1 is for stopping the whole lab. A sender may attach an event id with sigqueue, which
// libuv's own signal handles would lose. There is one such object in a process.
#pragma once
#include <functional>

#include "brokerd/base/event.h"
#include "brokerd/io/event_loop.h"

namespace brokerlab::io {

class StopSignals {
 public:
  using Handler = std::function<void(EventId cause)>;
  StopSignals(EventLoop& loop, Handler shut_down, Handler stop_unannounced);

 private:
  void on_signal();

  EventLoop& loop_;
  Handler shut_down_;
  Handler stop_unannounced_;
  UvHandle<uv_async_t> wake_;
};

}  // namespace brokerlab::io
