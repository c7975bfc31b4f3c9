#include "lab/ui/page/page_session.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "brokerd/base/text.h"
#include "brokerd/base/version.h"
#include "lab/cluster/concealment.h"
#include "lab/cluster/files.h"
#include "lab/command/types.h"
#include "lab/course/action_log.h"
#include "lab/course/completion.h"
#include "lab/course/variant.h"
#include "lab/explain/replay/frames.h"
#include "lab/script/modes.h"
#include "lab/ui/page/assets.h"
#include "lab/ui/page/own_script.h"
#include "lab/ui/page/real_run.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kCompletionsMax = 200;

Json::Fields done_with(std::string_view text = "") { return {{"done", true}, {"text", text}}; }

Json::Fields file_to_save(const std::string& name, const std::string& text) {
  return {{"done", true}, {"text", text}, {"file", name}};
}

std::int64_t number_in(const PageRequest& request, const std::string& name, std::int64_t max) {
  const std::string text = request.value(name);
  integer_type(0, max).check(text);
  return parse_integer(text).value_or(0);
}

// Gives the plan its title, and throws BadUsage if its script has no meaning in its mode.
Plan finished(Plan plan) {
  plan.title = heading_of(plan.script).value_or(Heading{plan.name}).title;
  if (plan.kind != Plan::Kind::kFreePlay)
    (void)starting_mode(plan.script, {}, {.chosen = plan.mode});
  return plan;
}

std::string file_stem(const Plan& plan) {
  return plan.name.empty() ? "brokerlab" : plan.name.substr(0, plan.name.rfind(".lab"));
}

Json activity_json(const PageRun& run, bool is_home) {
  const Plan& plan = run.plan();
  const bool is_free = plan.kind == Plan::Kind::kFreePlay;
  return Json::object(
      {{"kind", is_free                     ? "free"
                : is_challenge(plan.script) ? "challenge"
                                            : "lesson"},
       {"name", plan.name},
       {"title", plan.title},
       {"mode", is_free ? "" : mode_name(starting_mode(plan.script, {}, {.chosen = plan.mode}))},
       {"own_script", plan.kind == Plan::Kind::kOwnScript},
       {"home", is_home},
       {"simulated", run.is_simulated()}});
}

}  // namespace

PageSession::PageSession(PageHost& host, PageOptions options)
    : host_(host), options_(std::move(options)), home_(make_run({}, !options_.home)) {
  turn_to(nullptr);
}

std::optional<Json> PageSession::tell(const std::string& path) const {
  if (path == "/lessons") return menu_.entries();
  if (path == "/glossary") return glossary_json();
  return std::nullopt;
}

std::optional<Json> PageSession::act(const PageRequest& request) {
  static const std::map<std::string, Result (PageSession::*)(const PageRequest&)> routes = {
      {"/command", &PageSession::run_line},
      {"/complete", &PageSession::complete},
      {"/free", &PageSession::play_freely},
      {"/lesson/start", &PageSession::start_item},
      {"/lesson/reply", &PageSession::reply},
      {"/lesson/section", &PageSession::go_to_section},
      {"/lesson/restart", &PageSession::restart},
      {"/lesson/close", &PageSession::leave},
      {"/script", &PageSession::give_script},
      {"/script/check", &PageSession::check_script_text},
      {"/script/start", &PageSession::start_script},
      {"/time", &PageSession::go_to_moment},
      {"/play", &PageSession::play},
      {"/skip", &PageSession::skip},
      {"/link", &PageSession::make_link},
      {"/link/open", &PageSession::open_link},
      {"/answer", &PageSession::save_answer},
      {"/record", &PageSession::save_recording}};
  if (request.path == "/hello") return Json::object(done_with());
  if (!routes.contains(request.path)) return std::nullopt;
  try {
    const Result answer = (this->*routes.at(request.path))(request);
    if (!answer) return std::nullopt;
    return Json::object(*answer);
  } catch (const std::exception& error) {
    if (request.path == "/command") {
      const std::string line = request.value("line").substr(0, kPageLineBytesMax);
      host_.publish_part("report", Report{line, false, error.what()}.json());
    }
    return Json::object({{"done", false}, {"text", error.what()}});
  }
}

void PageSession::tick() {
  if (std::vector<std::shared_ptr<PageRun>> ended = std::exchange(ended_, {}); !ended.empty()) {
    const HostUnlocked unlocked(host_);
    ended.clear();
  }
  shown()->tick();
}

void PageSession::close() {
  home_->close();
  if (other_) other_->close();
}

std::shared_ptr<PageRun> PageSession::make_run(Plan plan, bool simulated) {
  if (simulated) return options_.simulate(host_, {finished(std::move(plan))});
  return std::make_shared<RealRun>(host_, finished(std::move(plan)), options_.home,
                                   options_.make_real_lab);
}

void PageSession::turn_to(std::shared_ptr<PageRun> other, bool keeps_polls) {
  shown()->hide();
  if (other_) {
    other_->close();
    ended_.push_back(other_);
  }
  other_ = std::move(other);
  const Plan& plan = shown()->plan();
  host_.update_room([&](Room& room) {
    if (keeps_polls) return room.close_poll();
    if (plan.kind == Plan::Kind::kFreePlay || is_challenge(plan.script)) return room.end_lesson();
    room.begin_lesson(plan.title);
  });
  host_.publish([&](PageFeed& feed) {
    for (const char* part : {"lesson", "challenge", "verdict", "time", "moves", "report"})
      feed.set(part, {});
    feed.set("activity", activity_json(*shown(), !other_));
  });
  shown()->show();
}

std::optional<Plan> PageSession::plan_of_item(const std::string& name) const {
  const std::optional<CourseItem> item = menu_.item(name);
  if (!item) return std::nullopt;
  return Plan{.kind = Plan::Kind::kCourseItem, .name = item->name, .script = item->script};
}

// `choices` may have a mode, a timing, and a seed or a student.
void PageSession::start(Plan plan, const PageRequest& choices) {
  std::vector<std::string> words = {"course", "start", "NAME"};
  for (const char* name : {"mode", "timing", "seed", "student"}) {
    if (!choices.value(name).empty())
      words.push_back(fmt::format("--{}={}", name, choices.value(name)));
  }
  const Arguments arguments = parse_command(words).arguments;
  const Variant variant =
      chosen_variant(arguments).value_or(is_challenge(plan.script) ? drawn_variant() : Variant{1});
  plan.seed = variant.seed;
  plan.student = variant.student;
  plan.mode = chosen_mode(arguments);
  plan.timing = arguments.has("--timing") ? arguments.text("--timing") : options_.timing;
  turn_to(make_run(std::move(plan), !options_.home));
}

void PageSession::start_file(const std::string& path) {
  const std::optional<Script> script = read_script_file(path);
  if (!script) throw BadUsage(fmt::format("There is no file called {}.", in_quotes(path)));
  Plan plan = plan_of_script(path, "");
  plan.source = plain_source(read_file(path).value_or(""));
  plan.script = *script;
  plan.is_trusted = true;
  require_no_mistake(plan);
  start(std::move(plan), {});
}

PageSession::Result PageSession::run_line(const PageRequest& request) {
  const PageCommand command = parse_page_command(request.value("line"));
  if (command.is("course start") || command.is("course next")) return start_by_command(command);
  const Report report = shown()->run(command, request.value("at") == "shown");
  return Json::Fields{{"done", report.done}, {"text", report.text}};
}

PageSession::Result PageSession::start_by_command(const PageCommand& command) {
  const Arguments& arguments = command.invocation.arguments;
  const std::string name = command.is("course next") ? menu_.next() : arguments.text("WORD");
  std::optional<Plan> plan = plan_of_item(name);
  if (name.empty()) throw Refused("Nothing is left to do in this course.");
  if (!plan) throw BadUsage(fmt::format("The course has no {}. Press Course.", in_quotes(name)));
  PageRequest choices;
  for (const std::string option : {"--mode", "--timing", "--seed", "--student"}) {
    if (arguments.has(option)) choices.values[option.substr(2)] = arguments.text(option);
  }
  start(std::move(*plan), choices);
  return done_with();
}

PageSession::Result PageSession::complete(const PageRequest& request) {
  const std::string line = request.value("line").substr(0, kPageLineBytesMax);
  std::vector<std::string> words;
  shown()->look([&](Context& context) {
    words = completions(line, context.has_lab() ? context.snapshot() : Snapshot(), {"help"});
  });
  if (line.find(' ') == std::string::npos) std::erase_if(words, is_never_on_page);
  words.resize(std::min(words.size(), kCompletionsMax));
  return Json::Fields{{"done", true}, {"text", ""}, {"words", words}};
}

// A lab of real processes is the user's own, so it is started, but never replaced.
PageSession::Result PageSession::play_freely(const PageRequest& request) {
  const PageCommand up =
      parse_page_command(request.value("mode") == "kraft" ? "up --mode kraft" : "up");
  if (!options_.home) home_ = make_run({}, true);
  turn_to(nullptr);
  const Report report = shown()->run(up, false);
  return Json::Fields{{"done", report.done}, {"text", report.text}};
}

PageSession::Result PageSession::start_item(const PageRequest& request) {
  std::optional<Plan> plan = plan_of_item(request.value("name"));
  if (!plan) return std::nullopt;
  start(std::move(*plan), request);
  return done_with();
}

PageSession::Result PageSession::reply(const PageRequest& request) {
  shown()->reply(parse_integer(request.value("prompt")).value_or(0), request.value("answer"));
  return done_with();
}

// The lesson is played again in a new lab, unseen up to that line. So no what-if is left, on
// whichever back end and in whichever section it was made.
PageSession::Result PageSession::go_to_section(const PageRequest& request) {
  Plan plan = shown()->plan();
  if (plan.kind == Plan::Kind::kFreePlay || is_challenge(plan.script))
    throw Refused("No lesson is being played.");
  plan.first_line = static_cast<int>(number_in(request, "line", plan.script.lines.back().number));
  turn_to(make_run(std::move(plan), shown()->is_simulated()), true);
  return done_with();
}

// A mystery is drawn anew, as it is by `course start`, unless it is a student's own variant.
PageSession::Result PageSession::restart(const PageRequest& /*request*/) {
  if (!other_) throw Refused("The page did not begin this. In a terminal: ctl course start NAME");
  Plan plan = other_->plan();
  plan.first_line = 0;
  if (is_challenge(plan.script) && plan.student.empty()) plan.seed = drawn_variant().seed;
  turn_to(make_run(std::move(plan), other_->is_simulated()));
  return done_with();
}

PageSession::Result PageSession::leave(const PageRequest& /*request*/) {
  if (other_) turn_to(nullptr);
  return done_with();
}

PageSession::Result PageSession::give_script(const PageRequest& /*request*/) {
  const Plan& plan = shown()->plan();
  if (plan.kind == Plan::Kind::kFreePlay) throw Refused("No script is being played.");
  if (is_mystery(plan.script)) throw Refused("The script would give the mystery away.");
  return file_to_save(file_stem(plan) + ".lab", plan.kind == Plan::Kind::kOwnScript
                                                    ? plan.source
                                                    : source_text(plan.script.lines));
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it is one of the routes.
PageSession::Result PageSession::check_script_text(const PageRequest& request) {
  std::vector<Json> mistakes;
  for (const Mistake& each : mistakes_in(plan_of_script("", request.value("text"))))
    mistakes.push_back(Json::object({{"line", each.line}, {"text", each.text}}));
  return Json::Fields{{"done", true}, {"text", ""}, {"mistakes", mistakes}};
}

PageSession::Result PageSession::start_script(const PageRequest& request) {
  Plan plan = plan_of_script(request.value("name"), request.value("text"));
  require_no_mistake(plan);
  start(std::move(plan), request);
  return done_with();
}

PageSession::Result PageSession::go_to_moment(const PageRequest& request) {
  std::optional<std::size_t> moves;
  if (request.values.contains("moves")) moves = number_in(request, "moves", INT32_MAX);
  shown()->go_to(Milliseconds(moves ? 0 : number_in(request, "moment", INT32_MAX)), moves);
  return done_with();
}

PageSession::Result PageSession::play(const PageRequest& /*request*/) {
  shown()->play();
  return done_with();
}

PageSession::Result PageSession::skip(const PageRequest& /*request*/) {
  shown()->skip();
  return done_with();
}

PageSession::Result PageSession::make_link(const PageRequest& /*request*/) {
  const Scenario scenario = shown()->scenario();
  if (scenario.plan.kind == Plan::Kind::kOwnScript && is_mystery(scenario.plan.script)) {
    throw Refused(
        "A link would hold this script, and so give its mystery away. Hand out the file that "
        "`ctl course handout` makes.");
  }
  return done_with(format_link(scenario));
}

PageSession::Result PageSession::open_link(const PageRequest& request) {
  Scenario scenario = parse_link(request.value("text"));
  Plan& plan = scenario.plan;
  if (plan.kind == Plan::Kind::kFreePlay) {
    plan.name.clear();
  } else {
    const std::optional<Plan> found = plan.kind == Plan::Kind::kOwnScript
                                          ? plan_of_script(plan.name, plan.source)
                                          : plan_of_item(plan.name);
    if (!found) {
      throw BadUsage(
          fmt::format("This link is for {}, which this course lacks.", in_quotes(plan.name)));
    }
    if (!found->is_trusted) require_no_mistake(*found);
    plan.name = found->name;
    plan.script = found->script;
    plan.is_trusted = found->is_trusted;
  }
  plan = finished(plan);
  const std::string release = scenario.release;
  turn_to(options_.simulate(host_, std::move(scenario)));
  if (release == kVersion) return done_with();
  return done_with(fmt::format("Release {} made this link, and this is {}. The run may differ.",
                               in_quotes(release), kVersion));
}

PageSession::Result PageSession::save_answer(const PageRequest& /*request*/) {
  const std::shared_ptr<PageRun> run = shown();
  std::string text;
  if (run->is_simulated()) run->skip();
  run->look([&](Context& context) {
    const Attempt attempt = present_attempt(context);
    if (!attempt.unanswered().empty()) throw Refused("Answer the question first.");
    text = logged_answer(context, attempt);
  });
  return file_to_save(file_stem(run->plan()) + "-answer.lab", text);
}

PageSession::Result PageSession::save_recording(const PageRequest& /*request*/) {
  const std::shared_ptr<PageRun> run = shown();
  if (run->is_simulated()) run->skip();
  const Json story = Json::object({{"title", run->plan().title}, {"cues", run->story()}});
  std::string document;
  run->look([&](Context& context) {
    if (!context.has_lab())
      throw Refused("No cluster has run here, so there is nothing to record.");
    if (read_secret(context.folder))
      throw Refused("A recording would give the mystery away. Answer the question first.");
    document = page_document(replay_json(take_recording(context)), story);
  });
  return file_to_save(file_stem(run->plan()) + "-replay.html", document);
}

}  // namespace brokerlab::lab
