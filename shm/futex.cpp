// futex(2), without FUTEX_PRIVATE_FLAG so that it reaches other processes.
#include "shm/futex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <ctime>

namespace brokerlab::shm {

void futex_wait(const std::atomic<std::uint32_t>& word, std::uint32_t seen,
                std::optional<std::chrono::nanoseconds> timeout) {
  timespec span{};
  if (timeout) {
    if (timeout->count() <= 0) return;
    span.tv_sec = std::chrono::floor<std::chrono::seconds>(*timeout).count();
    span.tv_nsec = (*timeout % std::chrono::seconds(1)).count();
  }
  syscall(SYS_futex, &word, FUTEX_WAIT, seen, timeout ? &span : nullptr, nullptr, 0);
}

void futex_wake_all(const std::atomic<std::uint32_t>& word) {
  syscall(SYS_futex, &word, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
}

}  // namespace brokerlab::shm
