// Looks at a lab of real processes for the page. One thread posts its state, and another audits it,
// which can take long. Both pause while nobody is watching, and continue across a `down` and an
// `up`.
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
  explicit Observer(ViewerUpdates& updates);

  // From now on nothing more is posted of the lab before it. With null, it looks at no lab.
  void turn_to(std::shared_ptr<Backend> lab);

 private:
  struct Target {
    std::shared_ptr<Backend> lab;  // Each thread must open it again.
    std::int64_t number = 0;       // It changes at each `turn_to`.
  };

  [[nodiscard]] Target target() const;
  void publish(const Target& of, const std::function<void(PageFeed&)>& change);
  void keep_looking(const std::stop_token& stop);
  void keep_auditing(const std::stop_token& stop);
  [[nodiscard]] Audits audits_of(const std::string& identity) const;

  ViewerUpdates& updates_;
  mutable std::mutex mutex_;
  Target target_;
  std::string audited_;  // The identity of the lab that `audits_` is of.
  Audits audits_;
  std::jthread looker_;
  std::jthread auditor_;
};

}  // namespace brokerlab::lab
