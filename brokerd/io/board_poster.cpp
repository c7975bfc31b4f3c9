#include "brokerd/io/board_poster.h"

#include <algorithm>
#include <utility>

namespace brokerlab::io {
namespace {

constexpr std::uint64_t kPostDelayMinMs = 2;
constexpr std::uint64_t kPostDelayMaxMs = 250;   // A reader of a stale post waits twice as long.
constexpr std::uint64_t kPostDelayPerCost = 10;  // So posting takes at most a tenth of the loop.

}  // namespace

BoardPoster::BoardPoster(EventLoop& loop, std::string shm_folder,
                         std::function<std::optional<BrokerView>()> view)
    : folder_(std::move(shm_folder)),
      view_(std::move(view)),
      timer_(this, loop.uv(), uv_timer_init) {
  loop.on_activity([this] { post_soon(); });
  loop.on_rest([this](const shm::Pulse& pulse) {
    if (writer_) writer_->set_pulse(pulse);
  });
}

void BoardPoster::post_soon() {
  if (std::exchange(pending_, true)) return;
  if (writer_) writer_->mark_stale();
  const auto on_time = [](uv_timer_t* timer) noexcept { owner_of<BoardPoster>(timer)->post_now(); };
  uv_timer_start(timer_.get(), on_time, delay_ms_, 0);
}

void BoardPoster::post_now() {
  pending_ = false;
  const std::uint64_t began_ns = uv_hrtime();
  std::optional<BrokerView> view = view_();
  if (!view) return;
  const std::string payload = encode_view(*view);
  delay_ms_ = std::clamp(kPostDelayPerCost * (uv_hrtime() - began_ns) / 1'000'000, kPostDelayMinMs,
                         kPostDelayMaxMs);
  if (!writer_) writer_.emplace(folder_, raw(view->id));
  // Only thousands of very long topic names fill a slot. The lab then sees part of the replicas.
  for (bool posted = writer_->post(payload); !posted; posted = writer_->post(encode_view(*view))) {
    view->replicas.resize(view->replicas.size() / 2);
    view->groups.reset();
  }
}

}  // namespace brokerlab::io
