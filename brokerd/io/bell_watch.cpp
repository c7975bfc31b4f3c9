#include "brokerd/io/bell_watch.h"

#include <utility>

namespace brokerlab::io {

BellWatch::BellWatch(EventLoop& loop, std::function<void()> on_ring)
    : loop_(loop),
      on_ring_(std::move(on_ring)),
      wake_(this, loop.uv(), uv_async_init,
            [](uv_async_t* wake) noexcept {
              auto* watch = owner_of<BellWatch>(wake);
              watch->loop_.note_ring();
              watch->on_ring_();
            }),
      thread_([this] { listen(); }) {}

BellWatch::~BellWatch() {
  stopping_ = true;
  loop_.controls().ring();
  thread_.join();
}

void BellWatch::listen() {
  const shm::Controls& controls = loop_.controls();
  for (std::optional<std::uint32_t> seen; true;) {
    const std::uint32_t rings = controls.rings();
    if (stopping_) return;
    if (std::exchange(seen, rings) != rings) uv_async_send(wake_.get());
    controls.wait_for_ring(rings, std::nullopt);
  }
}

}  // namespace brokerlab::io
