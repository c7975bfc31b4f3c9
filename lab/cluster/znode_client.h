// One of the lab's own clients of the registry. It holds an ephemeral node, waits for its turn to
// hold one, or follows a node's data. These are ZooKeeper's usual recipes, and the same code runs
// in a process and in the simulator.
//
// Like a broker, it believes what it last heard. It goes on believing that it holds its node until
// the registry tells it that its session has expired.
#pragma once
#include <functional>
#include <optional>
#include <string>

#include "brokerd/base/lifetime.h"
#include "brokerd/io/common/session_terms.h"
#include "brokerd/seam/registry_client.h"

namespace brokerlab::lab {

inline constexpr std::string_view kZnodeClientPrefix = "client:";  // Before its name.
inline constexpr int kZnodeClientsMax = 32;
inline constexpr std::size_t kZnodeClientDataMax = 1024;  // It holds or remembers no more.

struct ZnodeClientPlan {
  enum class Job {
    kHold,        // It ends if the node exists, and when its session has expired.
    kWaitToHold,  // It waits for its turn, and does so again in each new session.
    kFollow,      // It reads the node, and sets the watch again each time that it has fired.
    kFollowOnce,  // It reads the node, and sets one watch.
  };

  std::string name;
  int slot = 0;  // Below kZnodeClientsMax. No two clients have the same.
  Job job = Job::kHold;
  std::string path;
  std::string data;
  // With kWaitToHold, the clients form a queue, in which the lowest number has its turn.
  bool sequential = false;
  Duration session{};

  [[nodiscard]] bool follows() const { return job == Job::kFollow || job == Job::kFollowOnce; }
  [[nodiscard]] io::SessionOwner owner() const {
    return {std::string(kZnodeClientPrefix) + name, shm::kFirstZnodeClient - slot};
  }
};

// What the client believes.
struct ZnodeClientView {
  bool is_busy = true;  // It waits for an answer of the registry.
  std::string node;     // The ephemeral node that it has created.
  // While it believes that it holds its node: the zxid that created that node. Each later holder
  // has a higher one, so this serves as a fencing token.
  std::optional<shm::Zxid> token;
  std::string watched;          // The path on which it has a watch.
  shm::Zxid watched_mzxid = 0;  // Of that node when it set the watch, or 0 if there was none.
  std::int64_t notifications = 0;
  std::optional<std::string> seen;   // The data that it last read, if the node existed.
  shm::Code error = shm::Code::kOk;  // Why it could not create its node, and has ended.
};

class ZnodeClient {
 public:
  struct Hooks {
    std::function<EventId(Event)> record;
    std::function<void(const ZnodeClientView&)> show;  // After each change of the view.
    std::function<void()> exit;
  };

  ZnodeClient(ZnodeClientPlan plan, RegistryClient& registry, Hooks hooks)
      : plan_(std::move(plan)), registry_(registry), hooks_(std::move(hooks)) {}

  void start(EventId cause);
  void stop(EventId cause);  // It closes its session, so its node is deleted at once.

 private:
  void begin(EventId cause);
  void create(EventId cause);
  void find_place_in_queue(EventId cause);
  void await_deletion(const std::string& path, EventId cause);
  void try_again(EventId cause);
  void hold(EventId cause);
  void follow(bool sets_watch, EventId cause);
  void on_watch(const shm::Notification& notification);
  void on_expired(EventId cause);
  void read(Read what, std::function<void(const Reading&)> done);
  EventId report(EventDetails what, EventId cause, const std::string& predicate);

  ZnodeClientPlan plan_;
  RegistryClient& registry_;
  Hooks hooks_;
  ZnodeClientView view_;
  shm::Zxid czxid_ = 0;  // Of `view_.node`.
  Lifetime session_;     // An answer that belongs to an earlier session is dropped.
};

}  // namespace brokerlab::lab
