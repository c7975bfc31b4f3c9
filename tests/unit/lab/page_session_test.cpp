// The page's logic, on a simulated cluster and with a clock that the test moves.
#include "lab/ui/page/page_session.h"

#include <nlohmann/json.hpp>

#include <cstdlib>

#include "lab/app/portable/rewindable_run.h"
#include "lab/cluster/state_folder.h"
#include "lab/course/lessons.h"
#include "lab/ui/page/held_back.h"
#include "tests/catch.h"
#include "tests/unit/lab/support.h"

namespace brokerlab::lab {
namespace {

using PageJson = nlohmann::json;

// Keeps the progress that a test makes away from the user's own.
struct ScratchState {
  ScratchState() { ::setenv("XDG_STATE_HOME", folder.path.c_str(), 1); }
  ~ScratchState() { ::setenv("XDG_STATE_HOME", before.c_str(), 1); }
  ScratchFolder folder;
  std::string before = environment("XDG_STATE_HOME");
};

class TestPage : PageHost {
 public:
  PageJson ask(const std::string& path, std::map<std::string, std::string> values = {}) {
    return PageJson::parse(session_.act({path, std::move(values)}).value().text());
  }
  // The text of an answer that must be `done`, or of one that must not.
  std::string ok(const std::string& path, std::map<std::string, std::string> values = {}) {
    const PageJson answer = ask(path, std::move(values));
    INFO(answer.dump());
    REQUIRE(answer["done"] == true);
    return answer["text"];
  }
  std::string refusal(const std::string& path, std::map<std::string, std::string> values = {}) {
    const PageJson answer = ask(path, std::move(values));
    return answer["done"] == true ? "" : answer["text"].get<std::string>();
  }
  std::string run(const std::string& line) {
    return ok("/command", {{"line", line}, {"at", "shown"}});
  }

  PageJson news() const { return PageJson::parse(feed_.news("", 0).text()); }
  PageJson part(const char* name) const { return news()[name]; }
  std::string stage_of(const std::string& name) const {
    for (const PageJson& item : PageJson::parse(session_.tell("/lessons").value().text())) {
      if (item["name"] == name) return item["stage"];
    }
    return "";
  }

  void watch_for(Duration span, Duration tick = Milliseconds(100)) {
    for (const Duration end = now_ + span; now_ < end;) {
      now_ += tick;
      session_.tick();
    }
  }

  void reply(const std::string& answer = "") {
    ok("/lesson/reply", {{"prompt", part("lesson")["prompt"].dump()}, {"answer", answer}});
  }
  // Returns all that the lesson has shown on the way to that text, or to its end or a failure.
  std::string go_on_until(const std::string& text) {
    for (std::string seen;; reply()) {
      ok("/skip");
      const PageJson lesson = part("lesson");
      seen += lesson["cues"].dump();
      if (mentions(seen, text) || lesson["waiting_for"] == "close" ||
          lesson["waiting_for"] == "choice")
        return seen;
    }
  }

 private:
  void publish(const std::function<void(PageFeed&)>& change) override { change(feed_); }
  Duration real_time() override { return now_; }

  Duration now_{};
  PageFeed feed_;
  PageSession session_{*this, {.simulate = make_rewindable_run, .timing = "class"}};
};

constexpr const char* kFailoverScript = R"(lesson "A failover"
section First
up --controller 3
topic create t --assignment 1:2:3
section Second
ask "Who will lead?" leader:t-0
kill 1
expect leader:t-0 == 2 within 2session
expect live == 2,3 for 0.2session
production Keep three replicas.
)";

void start_failover(TestPage& page) { page.ok("/script/start", {{"text", kFailoverScript}}); }

PageJson leader_on(const TestPage& page) { return page.part("scene")["partitions"][0]["leader"]; }

std::string link_with(const std::string& lines) {
  return "brokerlab-run 1\n" + lines + "\nend 0\n";
}

}  // namespace

TEST_CASE("A link and going back give the same run, however time was cut up", "[page]") {
  const std::string mode = GENERATE("zookeeper", "kraft");
  TestPage page;
  page.ok("/free", {{"mode", mode}});
  page.ok("/skip");
  for (const char* line :
       {"topic create t --assignment 1:2:3", "load start t --group g", "pause 2"}) {
    page.run(line);
    page.watch_for(Milliseconds(700), Milliseconds(37));
  }
  page.run("produce t slow");
  page.watch_for(Milliseconds(500));
  REQUIRE(page.part("report")["running"] == true);
  page.run("resume 2");
  page.ok("/skip");
  page.run("kill 1");
  page.watch_for(std::chrono::seconds(8), Milliseconds(230));
  page.run("freeze");
  page.watch_for(std::chrono::seconds(2));  // The messages that were on their way arrive.
  const PageJson first = page.news();
  REQUIRE(leader_on(page) == 2);
  const std::string link = page.ok("/link");
  CHECK(mentions(link, "\nduring "));

  const auto is_the_same = [&](const TestPage& other) {
    CHECK(other.part("events") == first["events"]);
    CHECK(other.part("scene")["partitions"] == first["scene"]["partitions"]);
  };
  TestPage friends;
  CHECK(friends.ok("/link/open", {{"text", link}}).empty());
  is_the_same(friends);
  CHECK(friends.ok("/link") == link);

  page.ok("/time", {{"moment", "1"}});
  CHECK(page.part("time")["paused"] == true);
  CHECK(page.part("events").size() < first["events"].size());
  page.ok("/play");
  page.watch_for(std::chrono::seconds(20));
  is_the_same(page);
}

TEST_CASE("After going back, a new command replaces what came later", "[page]") {
  TestPage page;
  page.ok("/free");
  page.run("topic create t --assignment 1:2:3");
  page.watch_for(std::chrono::seconds(1));
  page.run("stop 1");
  REQUIRE(leader_on(page) == 2);
  page.ok("/time", {{"moves", "2"}});
  CHECK(leader_on(page) == 1);
  page.run("stop 2");
  page.watch_for(std::chrono::seconds(1));
  CHECK(leader_on(page) == 1);
  CHECK(page.part("moves").back()["line"] == "stop 2");
  CHECK_FALSE(mentions(page.ok("/link"), "stop 1"));
}

TEST_CASE("A command in the middle of a wait changes how the wait ends", "[page]") {
  TestPage page;
  page.ok("/free");
  page.run("topic create t --assignment 1:2");
  page.run("pause 1");
  page.ask("/command", {{"line", "produce t x --timeout 3s"}, {"at", "shown"}});
  page.watch_for(std::chrono::seconds(1));
  CHECK(page.part("report")["running"] == true);
  page.run("resume 1");
  page.ok("/skip");
  CHECK(page.part("scene")["clients"][0]["acked"] == 1);
  CHECK(page.part("scene")["time_ms"] < 2000);
}

TEST_CASE("A wait is shown at its pace, and no use of the clock ends a lesson", "[page]") {
  TestPage page;
  start_failover(page);
  page.go_on_until("Who will lead?");
  CHECK(mentions(page.refusal("/lesson/reply", {{"prompt", page.part("lesson")["prompt"].dump()},
                                                {"answer", "banana"}}),
                 "not understood"));
  page.reply("only two");
  page.go_on_until("wait for the cluster");
  page.run("thaw");
  page.run("freeze");
  page.reply();
  page.watch_for(std::chrono::seconds(2));
  CHECK(page.part("lesson")["waiting_for"].get<std::string>().empty());
  page.run("freeze");
  page.watch_for(std::chrono::seconds(20));
  CHECK(leader_on(page) == 1);
  page.run("step");
  CHECK(page.part("scene")["time_ms"] > 4000);
  page.run("thaw");
  const std::string seen = page.go_on_until("Keep three replicas.");
  CHECK(mentions(seen, "You were right."));
  CHECK(mentions(seen, "Keep three replicas."));
}

TEST_CASE("After a what-if a lesson goes on to its end, or back to its section", "[page]") {
  TestPage page;
  start_failover(page);
  page.go_on_until("Who will lead?");
  page.reply("2");
  page.run("kill 2");
  CHECK(mentions(page.go_on_until("the end"), "FAILED"));
  std::string seen;
  while (page.part("lesson")["waiting_for"] != "close") {
    page.reply();
    seen += page.go_on_until("the end");
  }
  CHECK(page.part("lesson")["strayed"] == true);
  CHECK(mentions(seen, "This question is not marked"));
  CHECK(mentions(seen, "Keep three replicas."));

  page.ok("/lesson/section", {{"line", page.part("lesson")["section"].dump()}});
  CHECK(page.part("lesson")["cues"][0]["text"] == "Second");
  CHECK(page.part("lesson")["strayed"] == false);
  CHECK_FALSE(mentions(page.go_on_until("the end"), "FAILED"));
}

TEST_CASE("The picture holds back what a lesson is going to ask", "[page]") {
  const Script script = load_script("zombie-leader");
  const auto held_after = [&](std::string_view start) {
    const auto line = std::ranges::find_if(
        script.lines, [&](const SourceLine& each) { return each.text.starts_with(start); });
    return held_back(script, line - script.lines.begin() + 1);
  };
  using Subjects = std::vector<std::string>;
  CHECK(held_after("split") == Subjects{"belief", "lost"});
  CHECK(held_after("metadata") == Subjects{"lost"});
  CHECK(held_after("heal") == Subjects{"lost"});
  CHECK(held_after("events").empty());
}

TEST_CASE("Neither going back nor a link gives a mystery away", "[page]") {
  const ScratchState state;
  TestPage page;
  page.ok("/lesson/start", {{"name", "mystery-cut"}, {"seed", "7"}});
  const auto is_concealed = [](const TestPage& some) {
    return some.part("challenge")["hidden"].empty() &&
           !mentions(some.part("events").dump(), "\"kind\":\"fault\"") &&
           mentions(some.part("events").dump(), "you must find out");
  };
  page.run("course hint");
  page.watch_for(std::chrono::seconds(1));
  page.ok("/time", {{"moment", "0"}});
  CHECK(is_concealed(page));
  CHECK(page.part("challenge")["hints"].size() == 1);
  for (const char* path : {"/record", "/script"})
    CHECK(mentions(page.refusal(path), "mystery away"));

  page.run("status");
  page.run("course answer broker=4 cut=peers");
  CHECK_FALSE(is_concealed(page));
  page.ok("/time", {{"moves", "0"}});
  CHECK(page.part("challenge")["questions"][0]["reply"] == "4");

  const std::string link = page.ok("/link");
  CHECK(mentions(link, "status"));
  TestPage friends;
  friends.ok("/link/open", {{"text", link}});
  CHECK(is_concealed(friends));
  for (const char* line : {"course answer broker=4 cut=peers", "course solution", "down"}) {
    const std::string forged = link_with("course mystery-cut\nrun 0 " + std::string(line));
    CHECK(mentions(friends.refusal("/link/open", {{"text", forged}}), "A link cannot"));
  }
}

TEST_CASE("A challenge has its rules, its verdict, its progress and its answer", "[page]") {
  const ScratchState state;
  TestPage page;
  page.ok("/lesson/start", {{"name", "lose-a-write"}, {"mode", "kraft"}, {"student", "Ann"}});
  CHECK(page.stage_of("lose-a-write") == "started");
  CHECK(mentions(page.refusal("/command", {{"line", "wipe 1"}}), "does not allow"));
  CHECK(mentions(page.refusal("/command", {{"line", "course check"}}), "Not yet"));
  CHECK(page.part("verdict")["final"] == false);
  page.run("course solution");
  page.ok("/time", {{"moment", "0"}});
  for (const char* line : {"stop 2 3", "produce t x", "kill 1", "start 2", "settle",
                           "elect unclean t-0", "course check"})
    page.ok("/command", {{"line", line}});
  CHECK(page.part("challenge")["passed"] == true);
  CHECK(page.stage_of("lose-a-write") == "helped");
  CHECK(mentions(page.ok("/answer"), "course start lose-a-write --student ann --mode kraft\n"));
  CHECK_FALSE(mentions(page.ok("/link"), "course check"));
}

TEST_CASE("A link that is damaged or too large is refused, and the run stays", "[page]") {
  TestPage page;
  page.ok("/free");
  std::string many = "free ";
  for (int i = 0; i <= 1000; ++i) many += "\nrun 0 status";
  const std::map<std::string, std::string> refusals = {
      {"hello", "not a link"},
      {"brokerlab-run 2\nend 0\n", "newer release"},
      {"brokerlab-run 1\nfree \nrun 0 u", "end of this link is missing"},
      {link_with("colour red"), "Line 2"},
      {link_with("run 5 up\nrun 4 status"), "before that of the line above"},
      {link_with("run 0 up --config /etc/passwd"), "cannot use --config"},
      {link_with("run 0 up\nduring 0 freeze"), "cannot run 'freeze' there"},
      {link_with("course ../x"), "which this course lacks"},
      {link_with("script a\nline up\nline record /tmp/x"), "a.lab:2:"},
      {link_with("end 3600000000001"), "one hour"},
      {link_with(many), "1000 commands"}};
  for (const auto& [link, reason] : refusals) {
    const std::string refusal = page.refusal("/link/open", {{"text", link}});
    INFO(refusal);
    CHECK(mentions(refusal, reason));
  }
  CHECK(page.part("scene")["brokers"].size() == 3);
  CHECK(mentions(page.ok("/link/open", {{"text", link_with("release 0.9\nrun 0 up --brokers 64")}}),
                 "The run may differ."));
  CHECK(mentions(page.part("report")["text"], "at most 9 brokers"));
}

TEST_CASE("A script's mistakes have their lines, and no variable gets round the page's rules",
          "[page]") {
  TestPage page;
  const PageJson mistakes =
      page.ask("/script/check", {{"text", "up\n\nkil 1\nrecord x\n"}})["mistakes"];
  REQUIRE(mistakes.size() == 2);
  CHECK(mistakes[0]["line"] == 3);
  CHECK(mistakes[1]["line"] == 4);

  const char* const setting =
      "let key = pick num.partitions num.io.threads\nup\nstart 4 --set $key=1\n";
  const char* const in_challenge =
      "challenge \"C\"\nup\nstudent\nlet n = get controller\nstart 4 --set "
      "num.io.threads=$n\ncheck live "
      "has 1\n";
  std::string seen;
  for (const char* seed : {"1", "2", "3", "4"}) {
    page.ok("/script/start", {{"text", setting}, {"seed", seed}});
    seen += page.go_on_until("the end");
  }
  CHECK(mentions(seen, "The page cannot set 'num.io.threads'"));
  page.ok("/script/start", {{"text", in_challenge}});
  CHECK(mentions(page.refusal("/command", {{"line", "course check"}}),
                 "cannot set 'num.io.threads'"));
}

TEST_CASE("The command line completes, helps, and reaches no file or program", "[page]") {
  TestPage page;
  page.ok("/free");
  page.run("ctl topic create orders");
  CHECK(page.ask("/complete", {{"line", "kill leader:"}})["words"] == PageJson{"leader:orders-0"});
  CHECK(page.ask("/complete", {{"line", "sh"}})["words"].empty());
  CHECK(mentions(page.run("help kill"), "kill"));
  for (const char* line :
       {"record /tmp/x", "shell", "run /tmp/x.lab", "course use /tmp", "course handout /tmp/x",
        "course submit /tmp/x", "metrics --serve", "config broker 1 log.dirs=/tmp", "down --purge",
        "events --follow", "status --lab /tmp", "step 100h", "status\nkill 1"}) {
    INFO(line);
    CHECK_FALSE(page.refusal("/command", {{"line", line}}).empty());
    CHECK(page.part("report")["done"] == false);
  }
}

}  // namespace brokerlab::lab
