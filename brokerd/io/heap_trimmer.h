// Decides when freed memory goes back to the kernel. At once, and each megabyte batch would be
// paged in afresh. Never, and a broker would stay as large as its greatest burst. So now and then.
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
