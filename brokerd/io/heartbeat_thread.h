// Keeps a broker's session alive from a thread of its own, as ZooKeeper's client does: a broker
// that is merely busy, or stuck on its disk, stays registered. The thread also sleeps on the lab's
// bell, and wakes the loop when there is something to see or a session to expire.
#pragma once
#include <atomic>
#include <functional>
#include <thread>

#include "brokerd/base/time.h"
#include "brokerd/io/common/session_terms.h"
#include "shm/controls.h"
#include "shm/heartbeat.h"

namespace brokerlab::io {

class HeartbeatThread {
 public:
  // `wake_loop` is called on the new thread.
  HeartbeatThread(const std::string& shm_folder, shm::Party self, const SessionTerms& terms,
                  std::function<void()> wake_loop);
  ~HeartbeatThread();

  void keep_alive(shm::SessionId session);

 private:
  void run();
  [[nodiscard]] std::optional<Duration> beat_and_watch();

  shm::Controls controls_;
  shm::Heartbeat heartbeat_;
  shm::Party self_;
  SessionTerms terms_;
  std::function<void()> wake_loop_;
  std::atomic<shm::SessionId> session_ = shm::SessionId::kNone;
  std::atomic<bool> stopping_ = false;
  shm::SessionId renewed_ = shm::SessionId::kNone;  // These two belong to the thread.
  Instant next_beat_;
  std::thread thread_;
};

}  // namespace brokerlab::io
