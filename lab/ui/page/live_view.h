// What the page is sent of a lab as it runs. It has no thread and keeps no real time: its owner
// decides when to look.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lab/cluster/protocol/offsets_topic.h"
#include "lab/cluster/timeline.h"
#include "lab/explain/replay/page_snapshot.h"
#include "lab/explain/replay/stopped_disks.h"
#include "lab/ui/page/message_window.h"

namespace brokerlab::lab {

using Audits =
    std::map<std::string, ClientCounts>;  // By topic, with each load as it was at the time.

// It changes when the page must start afresh: at `up`, and when a mystery is revealed. It is empty
// if there is no lab.
[[nodiscard]] std::string page_identity(const Context& context);
[[nodiscard]] Audits audit_for_page(Context& context);  // This can take a long time.

struct PageUpdate {
  Json scene;
  std::vector<Json> events;  // These two are new since the last update.
  std::vector<Json> samples;
};

class LiveView {
 public:
  explicit LiveView(Context& context);

  // Nothing if there is no new event, unless an update `is_due` anyway.
  [[nodiscard]] std::optional<PageUpdate> look(const Audits& audits, bool is_due);

 private:
  void add_loads(PageSnapshot& scene);
  [[nodiscard]] Json::Fields live_fields(const PageSnapshot& scene,
                                         const std::vector<TraceLine>& lines);
  [[nodiscard]] std::vector<Json> sample(const Snapshot& cluster);

  Context& context_;
  TimelineReader journals_;
  OffsetsTopicFilter filter_;
  TraceReader trace_;
  MessageWindow messages_;
  StoppedDisks disks_;
  bool had_news_ = false;
  Instant sampled_at_;
  std::map<BrokerId, std::int64_t> writes_;
  std::optional<Duration> wait_;
};

}  // namespace brokerlab::lab
