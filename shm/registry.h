// One participant's handle on the registry, which does ZooKeeper's job with no daemon and no lock.
// No call waits for another process. An object belongs to one thread.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "shm/host_crash.h"
#include "shm/options.h"
#include "shm/sessions.h"
#include "shm/tree.h"

namespace brokerlab::shm {

class Registry {
 public:
  // Makes the files in `folder` if they are missing. Here and below, a damaged file or a full disk
  // throws std::runtime_error, with the cause.
  explicit Registry(const std::string& folder, const Options& options = {});
  ~Registry();

  // As of the last replay. Every call that writes also replays.
  [[nodiscard]] const Tree& tree() const;
  void replay();
  [[nodiscard]] bool replay_one();  // One record at a time. False at the end.

  // `time_ms` is the time of day for the nodes' stats.
  [[nodiscard]] Outcome multi(SessionId session, std::vector<Op> ops, EventId cause,
                              std::int64_t time_ms = 0);

  void watch_node(const std::string& path);
  void watch_children(const std::string& path);
  void clear_watches();
  // The watches that have fired since the last call, in the order of the history.
  [[nodiscard]] std::vector<Notification> take_notifications();

  // Throws if kSessionsMax are open and none is overdue.
  [[nodiscard]] SessionId open_session(const std::string& owner, Duration timeout);
  void close_session(SessionId session, EventId cause);
  [[nodiscard]] std::vector<SessionStatus> sessions();
  // Closes every overdue session. Of all participants, exactly one is told of each.
  [[nodiscard]] std::vector<Expiry> expire_overdue();
  // Notes what is about to silence a session, or with kNone that nothing does any more.
  void blame(SessionId session, EventId cause);

  // Work that puts the log so far on disk. It may run on any thread, and outlive this object.
  [[nodiscard]] std::function<void()> sync_job();
  // Syncs, and notes that a reboot before the next write loses nothing.
  void sync_for_shutdown();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace brokerlab::shm
