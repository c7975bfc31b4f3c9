// ZooKeeper's names for its errors and notifications.
#include "shm/znode.h"

namespace brokerlab::shm {

std::string_view name_of(Code code) {
  switch (code) {
    case Code::kOk:
      return "OK";
    case Code::kNoNode:
      return "NoNode";
    case Code::kNodeExists:
      return "NodeExists";
    case Code::kBadVersion:
      return "BadVersion";
    case Code::kNotEmpty:
      return "NotEmpty";
    case Code::kNoChildrenForEphemerals:
      return "NoChildrenForEphemerals";
    case Code::kSessionExpired:
      return "SessionExpired";
    case Code::kBadArguments:
      return "BadArguments";
  }
  return "Unknown";
}

std::string_view name_of(Notification::Kind kind) {
  constexpr std::string_view kNames[] = {"NodeCreated", "NodeDeleted", "NodeDataChanged",
                                         "NodeChildrenChanged"};
  return kNames[static_cast<std::size_t>(kind)];
}

}  // namespace brokerlab::shm
