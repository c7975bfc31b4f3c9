#include "lab/ui/page/challenge_view.h"

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/cluster/concealment.h"
#include "lab/course/check_watcher.h"

namespace brokerlab::lab {
namespace {

std::vector<std::string> lines_of_text(const std::string& text) {
  if (text.empty()) return {};
  const std::vector<std::string_view> lines = split(text, '\n');
  return {lines.begin(), lines.end()};
}

Json questions_json(const Attempt& attempt) {
  std::vector<std::string> keys;
  std::vector<Json> questions;
  for (const MysteryQuestion& question : attempt.questions()) {
    if (std::ranges::count(keys, question.key) > 0) continue;
    keys.push_back(question.key);
    const auto reply = attempt.replies.find(question.key);
    questions.push_back(
        Json::object({{"key", question.key},
                      {"choices", question.choices},
                      {"reply", reply == attempt.replies.end() ? Json() : Json(reply->second)}}));
  }
  return questions;
}

}  // namespace

Json challenge_json(const Context& context, const Attempt& attempt) {
  const bool is_secret = read_secret(context.folder).has_value();
  const std::vector<ChallengeLine> all_hints = attempt.select(ChallengeLine::Kind::kHint);
  std::vector<std::string> hints;
  for (const ChallengeLine& hint : all_hints) {
    if (std::ssize(hints) < attempt.hints_seen)
      hints.push_back(printable(read_prose(hint.text, attempt.variables)));
  }
  const Breaches breaches = is_secret ? Breaches() : breaches_so_far(context.folder);
  return Json::object({{"title", attempt.challenge.heading.title},
                       {"seed", attempt.seed},
                       {"student", attempt.student},
                       {"brief", lines_of_text(attempt.brief)},
                       {"allowed", attempt.allowed()},
                       {"questions", questions_json(attempt)},
                       {"hidden", lines_of_text(is_secret ? "" : attempt.hidden)},
                       {"hints", hints},
                       {"hints_left", all_hints.size() - hints.size()},
                       {"breach", breaches.empty() ? "" : breaches.begin()->second},
                       {"open", attempt.open},
                       {"passed", attempt.passed}});
}

}  // namespace brokerlab::lab
