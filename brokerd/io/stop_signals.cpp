#include "brokerd/io/stop_signals.h"

#include <atomic>
#include <cerrno>
#include <csignal>

namespace brokerlab::io {
namespace {

uv_async_t* signal_wake = nullptr;
std::atomic<EventId> signal_cause = EventId::kNone;
std::atomic<bool> signal_is_unannounced = false;

void catch_signal(int number, siginfo_t* info, void* /*context*/) {
  const int saved_errno = errno;
  if (info->si_code == SI_QUEUE) {
    signal_cause = EventId{reinterpret_cast<std::uintptr_t>(info->si_value.sival_ptr)};
  }
  if (number == SIGUSR1) signal_is_unannounced = true;
  uv_async_send(signal_wake);  // libuv documents this as safe in a signal handler.
  errno = saved_errno;
}

}  // namespace

StopSignals::StopSignals(EventLoop& loop, Handler shut_down, Handler stop_unannounced)
    : loop_(loop),
      shut_down_(std::move(shut_down)),
      stop_unannounced_(std::move(stop_unannounced)),
      wake_(this, loop.uv(), uv_async_init,
            [](uv_async_t* wake) noexcept { owner_of<StopSignals>(wake)->on_signal(); }) {
  signal_wake = wake_.get();
  struct sigaction action {};
  action.sa_sigaction = catch_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int number : {SIGTERM, SIGINT, SIGUSR1}) ::sigaction(number, &action, nullptr);
}

void StopSignals::on_signal() {
  loop_.note_activity();
  (signal_is_unannounced ? stop_unannounced_ : shut_down_)(signal_cause);
}

}  // namespace brokerlab::io
