// Looks at a lab for the page. One thread posts its state, and another audits it, which can take
// long. Both pause while nobody is watching, and continue across a `down` and an `up`.
#pragma once
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "lab/ui/http/viewer_updates.h"
#include "lab/ui/page/live_view.h"

namespace brokerlab::lab {

class Observer {
 public:
  Observer(ViewerUpdates& updates, std::shared_ptr<Backend> lab);

  void turn_to(std::shared_ptr<Backend> lab);
  [[nodiscard]] std::shared_ptr<Backend> lab() const;  // Each thread must open it again.

 private:
  void keep_looking(const std::stop_token& stop);
  void keep_auditing(const std::stop_token& stop);
  [[nodiscard]] Audits audits_of(const std::string& identity) const;

  ViewerUpdates& updates_;
  mutable std::mutex mutex_;
  std::shared_ptr<Backend> lab_;
  std::string audited_;  // The identity of the lab that `audits_` is of.
  Audits audits_;
  std::jthread looker_;
  std::jthread auditor_;
};

}  // namespace brokerlab::lab
