#include "brokerd/io/disk_faults.h"

#include <algorithm>
#include <cerrno>
#include <chrono>

#include "brokerd/base/time.h"

namespace brokerlab::io {

using FaultKind = shm::Fault::Kind;

DiskFaults::Verdict DiskFaults::on_append(std::int64_t bytes) {
  // It holds up the whole loop, as a slow disk holds up Kafka's request threads.
  if (count_down(FaultKind::kDiskSlow, bytes) < bytes) {
    const auto began = std::chrono::steady_clock::now();
    for (std::uint32_t rings = controls_.rings();
         const shm::Fault* slow = in_force(FaultKind::kDiskSlow); rings = controls_.rings()) {
      const Duration left = Duration{slow->delay_ns} - (std::chrono::steady_clock::now() - began);
      if (left <= Duration::zero()) break;
      controls_.wait_for_ring(rings, left);
    }
  }
  const std::int64_t allowed =
      std::min(count_down(FaultKind::kDiskFull, bytes), count_down(FaultKind::kDiskBroken, bytes));
  return {allowed, allowed < bytes ? write_error() : 0};
}

int DiskFaults::write_error() {
  return in_force(FaultKind::kDiskFull) != nullptr ? ENOSPC : read_error();
}

int DiskFaults::read_error() { return in_force(FaultKind::kDiskBroken) != nullptr ? EIO : 0; }

EventId DiskFaults::cause() {
  for (const FaultKind kind : {FaultKind::kDiskFull, FaultKind::kDiskBroken}) {
    if (const shm::Fault* fault = in_force(kind)) return fault->cause;
  }
  return EventId::kNone;
}

const shm::Fault* DiskFaults::in_force(FaultKind kind) {
  const shm::Fault* fault = controls_.faults().find(kind, raw(self_));
  return fault != nullptr && fault->after_bytes == 0 ? fault : nullptr;
}

// Returns how many of the bytes come before the fault begins. The count is kept in the fault table,
// so that it holds across a restart.
std::int64_t DiskFaults::count_down(FaultKind kind, std::int64_t bytes) {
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
