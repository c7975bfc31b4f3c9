#include "lab/ui/http/observer.h"

#include <algorithm>
#include <condition_variable>
#include <ctime>

#include "lab/command/capturing_console.h"

namespace brokerlab::lab {
namespace {

using RealClock = std::chrono::steady_clock;

constexpr Milliseconds kLookInterval{15};
constexpr Milliseconds kQuietPostInterval{70};  // With no event, only sessions and logs move.
constexpr Milliseconds kAuditInterval{300};
// This keeps the audit of a long log to at most a tenth of a core.
constexpr int kRestPerAuditTime = 10;

void rest_for(const std::stop_token& stop, Duration span) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, span, [] { return false; });
}

}  // namespace

Observer::Observer(ViewerUpdates& updates)
    : updates_(updates),
      looker_(std::bind_front(&Observer::keep_looking, this)),
      auditor_(std::bind_front(&Observer::keep_auditing, this)) {}

void Observer::turn_to(std::shared_ptr<Backend> lab) {
  const std::scoped_lock lock(mutex_);
  if (lab || target_.lab) updates_.publish(&PageFeed::restart);
  target_ = {std::move(lab), target_.number + 1};
}

Observer::Target Observer::target() const {
  const std::scoped_lock lock(mutex_);
  return target_;
}

void Observer::publish(const Target& of, const std::function<void(PageFeed&)>& change) {
  const std::scoped_lock lock(mutex_);
  if (of.number == target_.number) updates_.publish(change);
}

Audits Observer::audits_of(const std::string& identity) const {
  const std::scoped_lock lock(mutex_);
  return audited_ == identity ? audits_ : Audits();
}

void Observer::keep_looking(const std::stop_token& stop) {
  CapturingConsole console([&] { return stop.stop_requested(); });
  Target seen;
  std::optional<Context> context;
  std::optional<LiveView> view;
  std::string identity;
  RealClock::time_point posted_at;
  while (!stop.stop_requested()) {
    const auto began = RealClock::now();
    try {
      if (const Target shown = target(); shown.number != seen.number) {
        view.reset();
        context.reset();
        identity.clear();
        if (shown.lab) context.emplace(shown.lab->open_again(), console);
        seen = shown;
      }
      const std::string present = context && updates_.has_viewers() ? page_identity(*context) : "";
      if (std::exchange(identity, present) != present && context) {
        view.reset();
        context->lifecycle().close();
        publish(seen, &PageFeed::restart);
      }
      if (!view && !present.empty()) view.emplace(*context);
      const bool is_due = began - posted_at >= kQuietPostInterval;
      if (auto update = view ? view->look(audits_of(identity), is_due) : std::nullopt) {
        publish(seen, [&](PageFeed& feed) {
          feed.post(std::move(update->scene), update->events, update->samples);
        });
        posted_at = RealClock::now();
      }
    } catch (const std::exception&) {
      identity = "?";  // The lab is half made or half deleted. It is opened again at the next look.
    }
    rest_for(stop, std::max<Duration>(kLookInterval, RealClock::now() - began));
  }
}

void Observer::keep_auditing(const std::stop_token& stop) {
  CapturingConsole console([&] { return stop.stop_requested(); });
  while (!stop.stop_requested()) {
    const std::clock_t began = std::clock();
    try {
      std::optional<Context> context;
      if (const auto lab = target().lab; lab && updates_.has_viewers())
        context.emplace(lab->open_again(), console);
      const std::string identity = context ? page_identity(*context) : "";
      Audits audits = identity.empty() ? Audits() : audit_for_page(*context);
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
