#include "brokerd/io/heap_trimmer.h"

#include <malloc.h>

namespace brokerlab::io {
namespace {

constexpr int kHeapBlockMaxBytes = 4 << 20;  // A larger block is mapped and unmapped by itself.
constexpr int kSpareHeapMaxBytes = 8 << 20;
constexpr std::uint64_t kTrimIntervalMs = 5000;

}  // namespace

HeapTrimmer::HeapTrimmer(EventLoop& loop) : timer_(this, loop.uv(), uv_timer_init) {
  ::mallopt(M_MMAP_THRESHOLD, kHeapBlockMaxBytes);
  ::mallopt(M_TRIM_THRESHOLD, kSpareHeapMaxBytes);
  const auto trim = [](uv_timer_t*) noexcept { ::malloc_trim(0); };
  uv_timer_start(timer_.get(), trim, kTrimIntervalMs, kTrimIntervalMs);
}

}  // namespace brokerlab::io
