// Sleeping on a word of shared memory. Linux only. std::atomic::wait does not cross processes.
#pragma once
#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

namespace brokerlab::shm {

// Returns when woken, at the timeout, on a signal, or at once if `word` is no longer `seen`.
void futex_wait(const std::atomic<std::uint32_t>& word, std::uint32_t seen,
                std::optional<std::chrono::nanoseconds> timeout);
void futex_wake_all(const std::atomic<std::uint32_t>& word);

}  // namespace brokerlab::shm
