// An audit asks each leader whether it answers, and may wait a moment. In the simulator that would
// change the run, which must not depend on who looks at it.
#pragma once
#include <utility>

namespace brokerlab::lab {

// While it exists, the audits of this thread go by the snapshot alone, and take no time.
class QuietAudits {
 public:
  QuietAudits() : were_quiet_(std::exchange(are_quiet, true)) {}
  QuietAudits(const QuietAudits&) = delete;
  QuietAudits& operator=(const QuietAudits&) = delete;
  ~QuietAudits() { are_quiet = were_quiet_; }

  static inline thread_local bool are_quiet = false;

 private:
  bool were_quiet_;
};

}  // namespace brokerlab::lab
