// ZooKeeper's names for its errors.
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

}  // namespace brokerlab::shm
