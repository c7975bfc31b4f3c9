#include "lab/ui/http/observer.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/actions/looking/prometheus.h"
#include "lab/cluster/concealment.h"
#include "lab/cluster/protocol/offsets_topic.h"
#include "lab/explain/audit/audit.h"
#include "lab/script/single_line.h"

namespace brokerlab::lab {
namespace {

using RealClock = std::chrono::steady_clock;

constexpr Milliseconds kLookInterval{15};
constexpr Milliseconds kQuietPostInterval{70};  // With no event, only sessions and logs move.
constexpr Milliseconds kSampleInterval{250};
constexpr Milliseconds kAuditInterval{300};
constexpr int kRestPerAuditTime = 10;  // So that a long log takes a tenth of a core at most.
constexpr std::int64_t kPageJournalTailBytes = std::int64_t{256} << 10;

// It changes when the page must start afresh: at `up`, and when a mystery is revealed.
std::string identity_of(const std::string& folder) {
  struct stat status {};
  if (::stat((folder + "/lab.properties").c_str(), &status) != 0) return "";
  return fmt::format("{} {} {} {}", folder, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                     read_secret({folder}).has_value());
}

void rest_for(const std::stop_token& stop, Duration span) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, span, [] { return false; });
}

std::optional<LoadReport> load_on(const Lab& lab, const std::string& topic) {
  for (const LoadReport& load : running_loads(lab)) {
    if (load.topic == topic) return load;
  }
  return std::nullopt;
}

}  // namespace

class Observer::Session {
 public:
  Session(const std::string& folder, Feed& feed)
      : feed_(feed), lab_(folder), journals_(lab_, kPageJournalTailBytes) {}

  void look(const Audits& audits) {
    lab_.refresh();
    Timeline news = journals_.read();
    filter_.apply(news);
    // An action is journaled just before it takes effect, so the next look is not put off either.
    const bool eventful = !news.empty() || had_news_;
    had_news_ = !news.empty();
    if (!eventful && RealClock::now() - posted_at_ < kQuietPostInterval) return;
    Scene scene{.cluster = take_snapshot(lab_), .clients = audits};
    for (const std::string& name : lab_.registry().tree().children(znode::kReachability)) {
      scene.reporters.push_back(static_cast<BrokerId>(parse_integer(name).value_or(-1)));
    }
    add_loads(scene);
    std::vector<Json> events;
    for (const JournalEntry& entry : news) events.push_back(Json::verbatim(to_json_line(entry)));
    feed_.post(scene_json(scene), events, sample(scene.cluster));
    posted_at_ = RealClock::now();
  }

 private:
  // A load's own counts are newer than the last audit.
  void add_loads(Scene& scene) {
    std::map<std::string, LoadReport> then;
    for (auto& [topic, counts] : scene.clients) {
      if (counts.load) then[topic] = *std::exchange(counts.load, std::nullopt);
    }
    for (const LoadReport& load : running_loads(lab_)) {
      ClientCounts& counts = scene.clients[load.topic];
      counts.acked += std::max<std::int64_t>(load.acked - then[load.topic].acked, 0);
      counts.failed += std::max<std::int64_t>(load.failed - then[load.topic].failed, 0);
      counts.read = load.read;
      counts.load = load;
      wait_ = std::max<Duration>(wait_.value_or(Duration::zero()),
                                 std::chrono::microseconds(load.wait_us));
    }
  }

  // Writes are counted by the brokers, so any client's show.
  std::vector<Json> sample(const Snapshot& cluster) {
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

  Feed& feed_;
  Lab lab_;
  TimelineReader journals_;
  OffsetsTopicFilter filter_;
  bool had_news_ = false;
  RealClock::time_point posted_at_;
  Instant sampled_at_;
  std::map<BrokerId, std::int64_t> writes_;
  std::optional<Duration> wait_;
};

Observer::Observer(Feed& feed, std::string folder)
    : feed_(feed),
      folder_(std::move(folder)),
      looker_(std::bind_front(&Observer::keep_looking, this)),
      auditor_(std::bind_front(&Observer::keep_auditing, this)) {}

void Observer::turn_to(std::string folder) {
  const std::scoped_lock lock(mutex_);
  folder_ = std::move(folder);
}

std::string Observer::folder() const {
  const std::scoped_lock lock(mutex_);
  return folder_;
}

Observer::Audits Observer::audits_of(const std::string& identity) const {
  const std::scoped_lock lock(mutex_);
  return audited_ == identity ? audits_ : Audits();
}

void Observer::keep_looking(const std::stop_token& stop) {
  std::optional<Session> session;
  std::string identity;
  while (!stop.stop_requested()) {
    const auto began = RealClock::now();
    try {
      const std::string place = folder();
      const std::string present = feed_.has_viewers() ? identity_of(place) : "";
      if (std::exchange(identity, present) != present) {
        session.reset();
        feed_.restart();
        if (!present.empty()) session.emplace(place, feed_);
      }
      if (session) session->look(audits_of(identity));
    } catch (const std::exception&) {
      identity = "?";  // It is half made or half deleted, and is opened again at the next look.
    }
    rest_for(stop, std::max<Duration>(kLookInterval, RealClock::now() - began));
  }
}

void Observer::keep_auditing(const std::stop_token& stop) {
  CapturingConsole console([&] { return stop.stop_requested(); });
  while (!stop.stop_requested()) {
    const std::clock_t began = std::clock();
    try {
      Context context(folder(), console);
      const std::string identity = feed_.has_viewers() ? identity_of(context.folder) : "";
      Audits audits;
      const Snapshot cluster = identity.empty() ? Snapshot() : take_snapshot(context.lab());
      for (const auto& [name, topic] : cluster.topics) {
        if (!path_exists(ledger_folder(context.folder, topic.id))) continue;
        const std::optional<LoadReport> load = load_on(context.lab(), name);
        const Audit audit = take_audit(context, name);
        const AuditCounts& counts = audit.findings.counts;
        audits[name] = {
            .acked = counts.acked, .failed = counts.failed, .lost = audit.lost(), .load = load};
      }
      const std::scoped_lock lock(mutex_);
      audited_ = identity;
      audits_ = std::move(audits);
    } catch (const std::exception&) {
      // The lab or a topic went away meanwhile. The next audit has what is left.
    }
    const Milliseconds took{(std::clock() - began) * 1000 / CLOCKS_PER_SEC};
    rest_for(stop, std::max(kAuditInterval, took * kRestPerAuditTime));
  }
}

}  // namespace brokerlab::lab
