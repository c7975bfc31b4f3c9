// Decides when freed memory goes back to the kernel. If it went back at once, each megabyte batch
// would be paged in again. If it never did, a broker would stay as large as at its busiest moment.
// So it goes back periodically.
#pragma once
#include "brokerd/io/event_loop.h"

namespace brokerlab::io {

class HeapTrimmer {
 public:
  explicit HeapTrimmer(EventLoop& loop);

 private:
  UvHandle<uv_timer_t> timer_;
};

}  // namespace brokerlab::io
