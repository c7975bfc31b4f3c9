// Posts what the broker believes on the lab's board. A post is a whole copy, so it is not made for
// every change: the last one is marked stale at once, and the next follows within milliseconds.
#pragma once
#include <functional>
#include <optional>

#include "brokerd/io/event_loop.h"
#include "brokerd/metadata/broker_view.h"
#include "shm/board.h"

namespace brokerlab::io {

class BoardPoster {
 public:
  // `view` gives nothing until the broker has a right to the slot: a second process with a live
  // broker's id must not post over it.
  BoardPoster(EventLoop& loop, std::string shm_folder,
              std::function<std::optional<BrokerView>()> view);

  void post_now();

 private:
  void post_soon();

  std::string folder_;
  std::function<std::optional<BrokerView>()> view_;
  std::optional<shm::BoardWriter> writer_;
  UvHandle<uv_timer_t> timer_;  // In real time, for it must also run while the lab is frozen.
  std::uint64_t delay_ms_ = 0;
  bool pending_ = false;
};

}  // namespace brokerlab::io
