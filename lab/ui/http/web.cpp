// `web`: serves the page, and does what its buttons ask.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "brokerd/base/text.h"
#include "lab/cluster/timing.h"
#include "lab/script/single_line.h"
#include "lab/ui/http/commands.h"
#include "lab/ui/http/lesson_thread.h"
#include "lab/ui/http/serving.h"
#include "lab/ui/page/assets.h"

namespace brokerlab::lab {
namespace {

HttpResponse json_response(const Json& json) { return {200, json.text(), "application/json"}; }

Json lesson_list() {
  std::vector<Json> lessons;
  for (const std::string& name : lesson_names()) {
    const Heading heading = heading_of(load_script(name)).value_or(Heading{name});
    lessons.push_back(
        Json::object({{"name", name}, {"title", heading.title}, {"part", heading.part}}));
  }
  return lessons;
}

class LiveSite {
 public:
  LiveSite(const std::string& folder, std::optional<std::string> timing)
      : home_(folder), timing_(std::move(timing)), observer_(feed_, folder) {}

  HttpResponse answer(const HttpRequest& request) {
    if (request.acts) return act(request);
    if (request.path == "/") return html_response(document_);
    if (request.path == "/lessons") return json_response(lessons_);
    if (request.path != "/state") return {404, "There is no such page.\n"};
    return json_response(
        feed_.await(request.value("run"), parse_integer(request.value("after")).value_or(0)));
  }

  void close() {
    closing_ = true;
    feed_.close();
  }

 private:
  HttpResponse act(const HttpRequest& request) {
    if (request.path == "/command") {
      const std::string folder = observer_.folder();
      const auto [done, text] = run_single_line(folder, folder != home_, request.value("line"),
                                                [this] { return closing_.load(); });
      return json_response(Json::object({{"done", done}, {"text", text}}));
    }
    const std::scoped_lock lock(stage_mutex_);
    if (request.path == "/lesson/start") {
      // A built-in one only: the page must not have a file read.
      const std::string name = request.value("name");
      if (std::ranges::count(lesson_names(), name) == 0) return {404, "There is no such lesson.\n"};
      stage_.reset();
      stage_.emplace(feed_, observer_, load_script(name), timing_);
    } else if (request.path == "/lesson/reply") {
      const auto prompt = parse_integer(request.value("prompt"));
      if (stage_ && prompt) stage_->reply(*prompt, request.value("answer"));
    } else if (request.path == "/lesson/close") {
      stage_.reset();
    } else {
      return {404, "There is no such action.\n"};
    }
    return json_response(Json::object({{"done", true}, {"text", ""}}));
  }

  std::string home_;
  std::optional<std::string> timing_;
  std::string document_ = page_document({});
  Json lessons_ = lesson_list();
  std::atomic<bool> closing_ = false;
  Feed feed_;
  Observer observer_;
  std::mutex stage_mutex_;
  std::optional<LessonThread> stage_;
};

Output run_web(Context& context, const Arguments& arguments) {
  std::optional<std::string> timing;
  if (arguments.has("--timing")) timing = arguments.text("--timing");
  LiveSite site(context.folder, timing);
  const HttpOptions options{chosen_port(arguments), unguessable_text(), arguments.has("--share"),
                            context.folder};
  const HttpServer server(options, std::bind_front(&LiveSite::answer, &site));
  std::string advice = "Open that address. Whoever has all of it can act on the lab.";
  if (options.shared) {
    std::array<char, 256> host{};
    ::gethostname(host.data(), host.size() - 1);
    advice += fmt::format("\nAnyone who can reach this machine may look: http://{}:{}/",
                          printable(host.data()), server.port());
  }
  serve_until_interrupted(context, server.url() + "/#" + options.token, advice);
  site.close();
  return {.streamed = true};
}

}  // namespace

Command web_command() {
  return {
      .words = "web",
      .summary = "Show the cluster live on a page, and present lessons there",
      .example = "web --port 8080 --share",
      .use = Command::Use::kLooks,
      .parameters = {port_parameter(),
                     {"--share", flag_type(), "Let other users and machines look, and only look"},
                     {"--timing", choice_type(timing_names()), "For lessons (default class)"}},
      .run = run_web};
}

}  // namespace brokerlab::lab
