#include "lab/app/portable/film.h"

#include <algorithm>
#include <utility>

#include "lab/explain/audit/quiet_audits.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kFilmAuditInterval{300};
// An audit of a long log is slow, so this many times its cost must pass before the next.
constexpr int kTimePerAuditCost = 30;

}  // namespace

void Film::start_afresh() {
  frames_.clear();
  next_ = {.parts = parts_};
  identity_.reset();
  view_.reset();
}

void Film::set(const std::string& part, const Json& value) {
  parts_[part] = value;
  next_.parts[part] = value;
}

void Film::take_frame(Context& context, std::size_t moves_begun, bool must_audit,
                      const std::function<Duration()>& real_time) {
  const QuietAudits quiet;
  Frame frame = std::exchange(next_, {});
  frame.moment = context.client_time();
  frame.moves_begun = moves_begun;
  frame.delay =
      std::min<Duration>(frame.moment - std::exchange(taken_at_, frame.moment), kFrameInterval);
  const std::string identity = page_identity(context);
  frame.restarts = std::exchange(identity_, identity) != identity;
  if (frame.restarts) {
    frame.delay = {};
    view_.reset();
    audits_.clear();
    if (!identity.empty()) view_.emplace(context);
  }
  if (view_ && (must_audit || frame.restarts || frame.moment >= audit_due_)) {
    const Duration began = real_time();
    try {
      audits_ = audit_for_page(context);
    } catch (const Refused&) {
      // A topic is half made or half deleted. The next audit has what is left.
    }
    audit_due_ = frame.moment +
                 std::max<Duration>(kFilmAuditInterval, (real_time() - began) * kTimePerAuditCost);
  }
  if (view_) frame.update = view_->look(audits_, true);
  // A new view has nothing to compare its counts with.
  if (frame.update && frame.restarts) frame.update->samples.clear();
  frames_.push_back(std::move(frame));
}

Frame Film::take_first() {
  Frame frame = std::move(frames_.front());
  frames_.pop_front();
  return frame;
}

}  // namespace brokerlab::lab
