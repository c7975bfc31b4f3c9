#include "lab/ui/page/page_run.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"

namespace brokerlab::lab {
namespace {

[[noreturn]] void refuse_without_simulator() {
  throw Refused("Only a simulated run can be repeated exactly. For one, use: ctl web --sim");
}

}  // namespace

void PageRun::reply(std::int64_t prompt, const std::string& answer) {
  if (prompt == 0 || prompt != prompt_) return;
  const std::string text = printable(trim(answer));
  const bool is_prediction = !text.empty() && form_.kind != AnswerForm::Kind::kDiscussion;
  if (text.size() > kReplyBytesMax)
    throw BadUsage(fmt::format("An answer may have at most {} bytes.", kReplyBytesMax));
  if (is_prediction && !understand(form_, text))
    throw BadUsage(fmt::format("That was not understood. Give {}.", form_.hint));
  prompt_ = 0;
  // No vote may come after the lesson has gone on, since the cluster then shows the truth.
  host_.update_room(&Room::close_poll);
  take_reply(text);
}

void PageRun::follow(const LessonNews& news, Backend& lab) {
  prompt_ = news.prompt;
  form_ = news.form;
  if (!news.cue) return;
  const Instant time = lab.lifecycle().exists() ? lab.clock().now() : Instant();
  story_.push_back(Json::object(
      {{"time_ms", time.time_since_epoch() / Milliseconds(1)}, {"cue", news.cue_json}}));
}

void PageRun::tell_room(const Cue& cue) {
  host_.update_room([&](Room& room) { room.follow(cue); });
}

void PageRun::go_to(Duration /*moment*/, std::optional<std::size_t> /*moves*/) {
  refuse_without_simulator();
}

void PageRun::play() { refuse_without_simulator(); }

Scenario PageRun::scenario() const { refuse_without_simulator(); }

}  // namespace brokerlab::lab
