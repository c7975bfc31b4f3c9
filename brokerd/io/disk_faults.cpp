#include "brokerd/io/disk_faults.h"

#include <algorithm>
#include <chrono>

#include "brokerd/base/time.h"

namespace brokerlab::io {
namespace {

constexpr Milliseconds kStallLookInterval{20};

}  // namespace

DiskFaults::Allowed DiskFaults::on_append(std::int64_t bytes) {
  // It holds up the whole loop, as a slow disk holds up Kafka's request threads.
  if (count_down(shm::Fault::Kind::kDiskSlow, bytes) < bytes) {
    const auto began = std::chrono::steady_clock::now();
    for (std::uint32_t rings = controls_.rings();
         const shm::Fault* slow = in_force(shm::Fault::Kind::kDiskSlow);
         rings = controls_.rings()) {
      const Duration left = Duration{slow->delay_ns} - (std::chrono::steady_clock::now() - began);
      if (left <= Duration::zero()) break;
      while_stalled_();
      controls_.wait_for_ring(rings, std::min(left, Duration{kStallLookInterval}));
    }
  }
  std::int64_t allowed = bytes;
  for (const shm::FaultKind& kind : shm::kFaultKinds) {
    if (kind.write_error != 0) allowed = std::min(allowed, count_down(kind.kind, bytes));
  }
  return {allowed, allowed < bytes ? write_error() : 0};
}

int DiskFaults::write_error() { return controls_.faults().write_failure(raw(self_)).error; }

int DiskFaults::read_error() { return controls_.faults().read_failure(raw(self_)).error; }

EventId DiskFaults::cause() { return controls_.faults().write_failure(raw(self_)).cause; }

const shm::Fault* DiskFaults::in_force(shm::Fault::Kind kind) {
  const shm::Fault* fault = controls_.faults().find(kind, raw(self_));
  return fault != nullptr && fault->after_bytes == 0 ? fault : nullptr;
}

// Returns how many of the bytes come before the fault begins. The count is kept in the fault table,
// so that it holds across a restart.
std::int64_t DiskFaults::count_down(shm::Fault::Kind kind, std::int64_t bytes) {
  const shm::Fault* pending = controls_.faults().find(kind, raw(self_));
  if (pending == nullptr) return bytes;
  const std::int64_t before = std::min(bytes, pending->after_bytes);
  if (before == 0) return 0;
  static_cast<void>(controls_.change_faults([&](shm::FaultTable& table) {  // It does not grow.
    for (shm::Fault& fault : table.faults) {
      if (fault.kind != kind || fault.subject != raw(self_)) continue;
      fault.after_bytes = std::max<std::int64_t>(fault.after_bytes - bytes, 0);
    }
  }));
  return before;
}

}  // namespace brokerlab::io
