// `web`: serves the page, and does what its buttons ask.
#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "brokerd/base/text.h"
#include "lab/cluster/throwaway.h"
#include "lab/cluster/timing.h"
#include "lab/script/single_line.h"
#include "lab/ui/http/commands.h"
#include "lab/ui/http/lesson_thread.h"
#include "lab/ui/http/serving.h"
#include "lab/ui/page/assets.h"
#include "lab/ui/page/course_menu.h"

namespace brokerlab::lab {
namespace {

HttpResponse json_response(const Json& json) { return {200, json.text(), "application/json"}; }

class LiveSite {
 public:
  LiveSite(const Context& home, BackendMaker make_backend, std::optional<std::string> timing)
      : home_(home.folder),
        make_backend_(std::move(make_backend)),
        timing_(std::move(timing)),
        observer_(updates_, home.backend()) {}

  HttpResponse answer(const HttpRequest& request) {
    if (request.acts) return act(request);
    if (request.path == "/") return html_response(document_);
    if (request.path == "/lessons") return json_response(lessons_);
    if (request.path != "/state") return {404, "There is no such page.\n"};
    return json_response(
        updates_.await(request.value("run"), parse_integer(request.value("after")).value_or(0)));
  }

  void close() {
    closing_ = true;
    updates_.close();
  }

 private:
  HttpResponse act(const HttpRequest& request) {
    if (request.path == "/command") {
      const std::shared_ptr<Backend> lab = observer_.lab();
      const auto [done, text] = run_single_line(*lab, lab->folder() != home_, request.value("line"),
                                                [this] { return closing_.load(); });
      return json_response(Json::object({{"done", done}, {"text", text}}));
    }
    const std::scoped_lock lock(lesson_mutex_);
    if (request.path == "/lesson/start") {
      std::optional<Script> script;
      try {
        script = menu_.lesson(request.value("name"));
      } catch (const BadUsage& error) {
        return json_response(Json::object({{"done", false}, {"text", error.what()}}));
      }
      if (!script) return {404, "There is no such lesson.\n"};
      lesson_.reset();
      lesson_.emplace(updates_, observer_, make_backend_, std::move(*script), timing_);
    } else if (request.path == "/lesson/reply") {
      const auto prompt = parse_integer(request.value("prompt"));
      if (lesson_ && prompt) lesson_->reply(*prompt, request.value("answer"));
    } else if (request.path == "/lesson/close") {
      lesson_.reset();
    } else {
      return {404, "There is no such action.\n"};
    }
    return json_response(Json::object({{"done", true}, {"text", ""}}));
  }

  std::string home_;
  BackendMaker make_backend_;
  std::optional<std::string> timing_;
  std::string document_ = page_document({});
  CourseMenu menu_;
  Json lessons_ = menu_.entries();
  std::atomic<bool> closing_ = false;
  ViewerUpdates updates_;
  Observer observer_;
  std::mutex lesson_mutex_;
  std::optional<LessonThread> lesson_;
};

Output run_web(const BackendMaker& make_real, const BackendMaker& make_simulated, Context& outer,
               const Arguments& arguments) {
  const bool simulates = arguments.has("--sim");
  if (simulates && outer.folder_chosen)
    throw BadUsage("A simulated lab has no folder to choose. Leave out --lab or --sim.");
  Context context(outer.backend(), outer.console);
  std::optional<ThrowawayLab> simulated;
  if (simulates) simulated.emplace(context, make_simulated);
  std::optional<std::string> timing;
  if (arguments.has("--timing")) timing = arguments.text("--timing");
  LiveSite site(context, simulates ? make_simulated : make_real, timing);
  const HttpOptions options{chosen_port(arguments), unguessable_text(), arguments.has("--share"),
                            context.folder};
  const HttpServer server(options, std::bind_front(&LiveSite::answer, &site));
  std::string advice = "Open that address. Anyone with the whole address can act on the lab.";
  if (simulates)
    advice +=
        "\nA cluster that you start there is simulated: no outside client can connect, and it ends "
        "with this command.";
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

Command web_command(const BackendMaker& make_real, const BackendMaker& make_simulated) {
  return {
      .words = "web",
      .summary = "Show the cluster live on a page, and present lessons there",
      .example = "web --port 8080 --share",
      .use = Command::Use::kLooks,
      .traits = {.takes_over = true, .never_ends = true, .ignores_challenge = true},
      .needs = {Feature::kJournals},
      .parameters = {port_parameter(),
                     {"--share", flag_type(), "Let other users and machines look, and only look"},
                     {"--timing", choice_type(timing_names()), "For lessons (default class)"},
                     {"--sim", flag_type(), "With a simulated cluster, and no processes"}},
      .run = std::bind_front(run_web, make_real, make_simulated)};
}

}  // namespace brokerlab::lab
