// `web`: serves the page, and does what its buttons ask.
#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/cluster/throwaway.h"
#include "lab/cluster/timing.h"
#include "lab/command/table.h"
#include "lab/script/single_line.h"
#include "lab/ui/http/commands.h"
#include "lab/ui/http/host_addresses.h"
#include "lab/ui/http/lesson_thread.h"
#include "lab/ui/http/serving.h"
#include "lab/ui/http/shared_room.h"
#include "lab/ui/page/assets.h"
#include "lab/ui/page/course_menu.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kHostNameBytesMax = 253;

class LiveSite {
 public:
  LiveSite(const Context& home, BackendMaker make_backend, std::optional<std::string> timing,
           bool shared)
      : home_(home.folder),
        make_backend_(std::move(make_backend)),
        timing_(std::move(timing)),
        observer_(updates_, home.backend()) {
    if (shared) room_.emplace(updates_);
  }

  void invite_to(const std::string& url) { room_->invite_to(url); }

  HttpResponse answer(const HttpRequest& request) {
    if (auto response = room_ ? room_->answer(request) : std::nullopt) return std::move(*response);
    if (request.kind == HttpRequest::Kind::kAct) return act(request);
    if (request.path == "/" || (room_ && request.path == kVotePath))
      return html_response(document_);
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
      lesson_.emplace(updates_, observer_, room_ ? &*room_ : nullptr, make_backend_,
                      std::move(*script), timing_);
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
  std::optional<SharedRoom> room_;
  std::mutex lesson_mutex_;
  std::optional<LessonThread> lesson_;
};

Type host_type() {
  return {
      "HOST",
      [](const std::string& text) {
        if (text.empty() || text.size() > kHostNameBytesMax ||
            text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") != std::string::npos) {
          throw BadUsage(in_quotes(text) +
                         " should be an IPv4 address or a host name, such as 192.168.1.20.");
        }
      },
      true};
}

void check_web(const Arguments& arguments) {
  if (arguments.has("--address") && !arguments.has("--share"))
    throw BadUsage("--address says where the class finds this machine. Add --share.");
}

struct Invitation {
  std::string vote_url;
  std::string advice;
};

Invitation invitation_to(int port, const Arguments& arguments) {
  std::vector<std::string> hosts =
      arguments.has("--address") ? arguments.all("--address") : host_addresses();
  std::string remark;
  if (hosts.empty()) {
    hosts = {"127.0.0.1"};
    remark = "\nThis machine has no network address, so no phone can reach it.";
  } else if (hosts.size() > 1) {
    remark = "\nIf phones cannot open that, try --address " +
             listed({hosts.begin() + 1, hosts.end()}, "or");
  }
  const std::string site = fmt::format("http://{}:{}", hosts[0], port);
  return {site + kVotePath,
          fmt::format("\nAnyone who can reach this machine may look: {0}/\n"
                      "Students answer at {0}{1}, which the page shows as a QR code.{2}",
                      site, kVotePath, remark)};
}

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
  const bool shares = arguments.has("--share");
  LiveSite site(context, simulates ? make_simulated : make_real, timing, shares);
  const std::string token = unguessable_text();
  const auto answer = std::bind_front(&LiveSite::answer, &site);
  // The class gets a server of its own, so that no crowd can use up the teacher's connections.
  std::optional<HttpServer> class_server;
  if (shares)
    class_server.emplace(HttpOptions{chosen_port(arguments), token, true, context.folder}, answer);
  const HttpServer server({shares ? 0 : chosen_port(arguments), token, false, context.folder},
                          answer);
  std::string advice = "Open that address. Anyone with the whole address can act on the lab.";
  if (simulates)
    advice +=
        "\nA cluster that you start there is simulated: no outside client can connect, and it ends "
        "with this command.";
  Json::Fields fields;
  if (class_server) {
    const Invitation invitation = invitation_to(class_server->port(), arguments);
    site.invite_to(invitation.vote_url);
    advice += invitation.advice;
    fields.emplace_back("vote_url", invitation.vote_url);
  }
  serve_until_interrupted(context, server.url() + "/#" + token, advice, fields);
  site.close();
  return {.streamed = true};
}

}  // namespace

Command web_command(const BackendMaker& make_real, const BackendMaker& make_simulated) {
  return {.words = "web",
          .summary = "Show the cluster live on a page, and present lessons there",
          .example = "web --port 8080 --share",
          .use = Command::Use::kLooks,
          .traits = {.takes_over = true, .never_ends = true, .ignores_challenge = true},
          .needs = {Feature::kJournals},
          .parameters = {port_parameter(),
                         {"--share", flag_type(),
                          "Let others look, and answer predictions on their phones"},
                         {"--address", host_type(),
                          "For --share: this machine's address in the QR code"},
                         {"--timing", choice_type(timing_names()), "For lessons (default class)"},
                         {"--sim", flag_type(), "With a simulated cluster, and no processes"}},
          .check = check_web,
          .run = std::bind_front(run_web, make_real, make_simulated)};
}

}  // namespace brokerlab::lab
