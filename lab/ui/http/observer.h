// Looks at a lab for the page. One thread posts its state, and another audits it, which can take
// long. Both rest while nobody is watching, and go on across a `down` and an `up`.
#pragma once
#include <thread>

#include "lab/explain/replay/scene.h"
#include "lab/ui/http/feed.h"

namespace brokerlab::lab {

class Observer {
 public:
  Observer(Feed& feed, std::string folder);

  void turn_to(std::string folder);
  [[nodiscard]] std::string folder() const;

 private:
  class Session;
  using Audits = std::map<std::string, ClientCounts>;  // With each load as it was at the time.

  void keep_looking(const std::stop_token& stop);
  void keep_auditing(const std::stop_token& stop);
  [[nodiscard]] Audits audits_of(const std::string& identity) const;

  Feed& feed_;
  mutable std::mutex mutex_;
  std::string folder_;
  std::string audited_;  // The identity of the lab that `audits_` is of.
  Audits audits_;
  std::jthread looker_;
  std::jthread auditor_;
};

}  // namespace brokerlab::lab
