#include "lab/ui/page/live_view.h"

#include <fmt/core.h>
#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/zookeeper/znodes.h"
#include "lab/actions/looking/prometheus.h"
#include "lab/cluster/clients.h"
#include "lab/cluster/concealment.h"
#include "lab/cluster/metadata.h"
#include "lab/explain/audit/audit.h"
#include "lab/ui/page/drawn_groups.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kSampleInterval{250};
constexpr std::int64_t kPageJournalTailBytes = std::int64_t{256} << 10;

// The load goes on during an audit. So what it had done by then is taken from the audit's own
// ledger, in which it is the latest run of its kind.
std::optional<LoadReport> load_as_audited(std::optional<LoadReport> load, const Ledger& ledger) {
  for (const auto& [number, run] : ledger) {
    if (!load || run.header.tool != Tool::kLoad) continue;
    load->acked = std::ranges::count(run.writes, Fate::kAcked, &LedgerWrite::fate);
    load->failed = std::ranges::count(run.writes, Fate::kFailed, &LedgerWrite::fate);
  }
  return load;
}

}  // namespace

std::string page_identity(const Context& context) {
  const std::string incarnation = context.lifecycle().incarnation();
  return incarnation.empty()
             ? ""
             : fmt::format("{} {}", incarnation, read_secret(context.folder).has_value());
}

Audits audit_for_page(Context& context) {
  Audits audits;
  for (const auto& [name, topic] : context.snapshot().topics) {
    if (!has_writes_to_audit(context, topic.id)) continue;
    const Audit audit = take_audit(context, name);
    const AuditCounts& counts = audit.findings.counts;
    audits[name] = {.acked = counts.acked + audit.outside.total(&OutsideProducer::acked),
                    .failed = counts.failed,
                    .lost = audit.lost(),
                    .load = load_as_audited(context.clients().load_on(name), audit.ledger),
                    .outside = producers_to_draw(audit.outside),
                    .markers = audit.transactions.latest_markers};
  }
  return audits;
}

LiveView::LiveView(Context& context)
    : context_(context),
      journals_(context, kPageJournalTailBytes),
      trace_(context, {.shows_all = true, .shows_stopped = true}) {}

std::optional<PageUpdate> LiveView::look(const Audits& audits, bool is_due) {
  context_.metadata().expire_sessions();
  Timeline news = journals_.read();
  filter_.apply(news);
  // An action is recorded just before it takes effect, so the next look is not delayed either.
  if (!std::exchange(had_news_, !news.empty()) && news.empty() && !is_due) return std::nullopt;

  // The tap is read first, so that the snapshot is at least as new as each message.
  const std::vector<TraceLine> lines =
      context_.limits().has(Feature::kTap) ? trace_.read() : std::vector<TraceLine>();
  PageSnapshot scene{.cluster = context_.snapshot(), .clients = audits};
  if (!scene.cluster.is_kraft()) {
    for (const std::string& name : context_.metadata().registry().children(znode::kReachability)) {
      scene.reporters.push_back(static_cast<BrokerId>(parse_integer(name).value_or(-1)));
    }
  }
  add_loads(scene);
  for (const JournalEntry& entry : news) disks_.take(entry);
  scene.power_lost = disks_.correct(scene.cluster);
  PageUpdate update{.scene = page_snapshot_json(scene, live_fields(scene, lines)),
                    .samples = sample(scene.cluster)};
  for (const JournalEntry& entry : news)
    update.events.push_back(Json::verbatim(to_json_line(entry)));
  return update;
}

Json::Fields LiveView::live_fields(const PageSnapshot& scene, const std::vector<TraceLine>& lines) {
  std::set<std::string> loaded_topics;
  for (const auto& [topic, counts] : scene.clients) {
    if (counts.load) loaded_topics.insert(topic);
  }
  messages_.take(lines, trace_.overwritten() > 0, scene.cluster, loaded_topics);
  Json::Fields fields = messages_.fields(scene.cluster);
  fields.emplace_back("groups", drawn_groups(scene.cluster));
  return fields;
}

// A load's own counts are newer than the last audit.
void LiveView::add_loads(PageSnapshot& scene) {
  std::map<std::string, LoadReport> then;
  for (auto& [topic, counts] : scene.clients) {
    if (counts.load) then[topic] = *std::exchange(counts.load, std::nullopt);
  }
  for (const LoadReport& load : context_.clients().running_loads()) {
    ClientCounts& counts = scene.clients[load.topic];
    counts.acked += std::max<std::int64_t>(load.acked - then[load.topic].acked, 0);
    counts.failed += std::max<std::int64_t>(load.failed - then[load.topic].failed, 0);
    counts.read = load.read;
    counts.load = load;
    wait_ = std::max<Duration>(wait_.value_or(Duration::zero()),
                               std::chrono::microseconds(load.wait_us));
  }
}

// The brokers count the writes, so the writes of any client are shown.
std::vector<Json> LiveView::sample(const Snapshot& cluster) {
  if (cluster.now - sampled_at_ < kSampleInterval) return {};
  std::int64_t writes = 0;
  for (const BrokerStatus& broker : cluster.brokers) {
    const auto count = metric_of(broker, "MessagesInPerSec");
    if (!count) continue;
    std::int64_t& last = writes_.try_emplace(broker.id, *count).first->second;
    writes += std::max<std::int64_t>(*count - std::exchange(last, *count), 0);
  }
  const double seconds = in_seconds(cluster.now - std::exchange(sampled_at_, cluster.now));
  return {sample_json(cluster, double(writes) / seconds, std::exchange(wait_, std::nullopt))};
}

}  // namespace brokerlab::lab
