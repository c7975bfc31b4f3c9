#include "lab/app/portable/browser_lab.h"

#include <nlohmann/json.hpp>

#include "lab/app/portable/rewindable_run.h"

namespace brokerlab::lab {

BrowserLab::BrowserLab() : session_(*this, {.simulate = make_rewindable_run}) {}

std::string BrowserLab::request(const std::string& json) {
  try {
    const nlohmann::json parsed = nlohmann::json::parse(json);
    PageRequest request{parsed.at("path").get<std::string>()};
    if (parsed.contains("values")) parsed.at("values").get_to(request.values);
    std::optional<Json> answer = session_.tell(request.path);
    if (!answer) answer = session_.act(request);
    if (!answer) throw BadUsage("There is no such action or lesson.");
    return answer->text();
  } catch (const std::exception& error) {
    return Json::object({{"done", false}, {"text", error.what()}}).text();
  }
}

std::string BrowserLab::tick() {
  session_.tick();
  if (!feed_.has_news(run_sent_, version_sent_)) return "";
  const Json news = feed_.news(run_sent_, version_sent_);
  run_sent_ = feed_.run();
  version_sent_ = feed_.version();
  return news.text();
}

}  // namespace brokerlab::lab
