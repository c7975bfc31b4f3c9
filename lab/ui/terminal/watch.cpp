#include "lab/ui/terminal/watch.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <list>

#include "brokerd/base/text.h"
#include "lab/cluster/protocol/offsets_topic.h"
#include "lab/cluster/timeline.h"
#include "lab/command/table.h"
#include "lab/script/single_line.h"
#include "lab/ui/terminal/keyboard.h"
#include "lab/ui/terminal/slide.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kWatchRedraw{100};
constexpr std::int64_t kWatchJournalTailBytes = std::int64_t{64} << 10;
constexpr std::size_t kWatchEventsMax = 200;
constexpr std::size_t kCommandsAtOnceMax = 8;

struct Binding {
  char key;
  const char* line;  // {} is the chosen broker.
};
constexpr Binding kBindings[] = {{'k', "kill {}"},
                                 {'s', "stop {}"},
                                 {'t', "start {}"},
                                 {'p', "pause {}"},
                                 {'r', "resume {}"},
                                 {'i', "isolate {}"},
                                 {'b', "isolate {} --inbound"},
                                 {'z', "isolate {} --from peers,registry"},
                                 {'w', "why {}"},
                                 {'h', "heal"},
                                 {'o', "outage"},
                                 {'n', "step"}};
constexpr const char* kBrokerKeys = "Kill Stop sTart Pause Resume Isolate half-Broker Zombie Why";
constexpr const char* kLabKeys =
    "1-9, C, Up, Down: node  Heal  Outage  Freeze/thaw  Next step  + - speed  Quit";

class Watcher {
 public:
  explicit Watcher(Context& context)
      : context_(context), journals_(context, kWatchJournalTailBytes) {}
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher() { ending_ = true; }  // The destructors of the running commands wait for them.

  void run() {
    while (!context_.console.interrupted() && look()) {
      const Key key = read_key(kWatchRedraw);
      if (key.kind == Key::Kind::kEnd || key.byte == 'q' || key.byte == 'Q') return;
      if (key.kind != Key::Kind::kNone) obey(key);
    }
  }

 private:
  // False if the lab is gone.
  bool look() {
    const BackendTurn turn(*context_.backend());
    if (!context_.has_lab()) return false;
    collect_news();
    draw();
    return true;
  }

  void collect_news() {
    ids_.clear();
    const Snapshot cluster = context_.snapshot();
    for (const BrokerStatus* const node : cluster.nodes()) ids_.push_back(node->id);
    controller_ = cluster.controller;
    if (!contains(ids_, chosen_) && !ids_.empty()) chosen_ = ids_.front();
    Timeline news = journals_.read();
    filter_.apply(news);
    events_.insert(events_.end(), news.begin(), news.end());
    if (events_.size() > kWatchEventsMax)
      events_.erase(events_.begin(), events_.end() - kWatchEventsMax);
    commands_.remove_if([this](auto& command) {
      if (command.second.wait_for(Duration::zero()) != std::future_status::ready) return false;
      report_ = command.first + "\n" + command.second.get().text;
      return true;
    });
  }

  void obey(const Key& key) {
    report_.clear();
    const BackendTurn turn(*context_.backend());
    LabClock& clock = context_.clock();
    const char letter = lower_case({&key.byte, 1})[0];
    const auto place = std::ranges::find(ids_, chosen_);
    if (key.kind == Key::Kind::kUp && place != ids_.begin()) chosen_ = *(place - 1);
    if (key.kind == Key::Kind::kDown && ids_.end() - place > 1) chosen_ = *(place + 1);
    if (letter >= '0' && letter <= '9' && contains(ids_, BrokerId{letter - '0'})) {
      chosen_ = BrokerId{letter - '0'};
    }
    if (letter == 'c' && controller_ != kNoBroker) chosen_ = controller_;
    if (letter == 'f') begin(clock.frozen() ? "thaw" : "freeze");
    if (letter == '+' || letter == '-') {
      begin(fmt::format("speed {:g}", clock.speed() * (letter == '+' ? 2 : 0.5)));
    }
    const auto* const binding = std::ranges::find(kBindings, letter, &Binding::key);
    if (binding != std::end(kBindings)) begin(fmt::format(fmt::runtime(binding->line), chosen_));
  }

  // The command runs on its own thread, because `start` may wait for a session to end while the
  // class is watching.
  void begin(const std::string& line) {
    if (commands_.size() == kCommandsAtOnceMax) return;
    report_ = context_.console.styled(Style::kStrong, "$ ctl " + line);
    commands_.emplace_back(
        report_, std::async(std::launch::async, run_single_line, std::ref(*context_.backend()),
                            false, line, [this] { return ending_.load(); }));
  }

  // The last command's output, below as many of the latest events as fit.
  [[nodiscard]] Lines story(std::size_t width, std::size_t rows) const {
    Lines below = report_.empty() ? Lines() : fit_lines(report_, width);
    below.resize(std::min(below.size(), rows - 1));
    below.push_back(in_reverse(fit_lines(
        fmt::format(" {}: {} ", capitalized(context_.settings().name(chosen_)), kBrokerKeys),
        width)[0]));
    Lines lines;
    for (auto entry = events_.rbegin(); entry != events_.rend(); ++entry) {
      const Lines more = fit_lines(format_event_wrapped(*entry), width);
      if (lines.size() + more.size() + below.size() > rows) break;
      lines.insert(lines.begin(), more.begin(), more.end());
    }
    lines.resize(rows - below.size());
    lines.insert(lines.end(), below.begin(), below.end());
    return lines;
  }

  void draw() {
    const Slide slide(Screen::size(), [this](std::size_t width, std::size_t partitions) {
      return status_panel(context_, width, partitions);
    });
    const Lines lines = story(slide.story_width(), std::max<std::size_t>(slide.story_rows(), 1));
    screen_.draw(slide.lines("Brokerlab", clock_label(context_), lines, kLabKeys));
  }

  Context& context_;
  TimelineReader journals_;
  OffsetsTopicFilter filter_;
  Timeline events_;
  BrokerList ids_;
  BrokerId chosen_ = kNoBroker;
  BrokerId controller_ = kNoBroker;
  std::string report_;
  std::atomic<bool> ending_ = false;
  std::list<std::pair<std::string, std::future<LineResult>>> commands_;
  Screen screen_;
};

Output run_watch(Context& context, const Arguments& /*arguments*/) {
  (void)context.settings();  // If there is no lab, that error must come first.
  if (!user_is_at_terminal() || !terminal_can_draw()) {
    throw BadUsage("`watch` needs a terminal. Without one, use: ctl events --follow");
  }
  Watcher(context).run();
  return {.streamed = true};
}

}  // namespace

Command watch_command() {
  return {.words = "watch",
          .summary = "Show the cluster live in this terminal, with keys for the faults",
          .example = "watch",
          .use = Command::Use::kLooks,
          .traits = {.takes_over = true, .never_ends = true},
          .needs = {Feature::kJournals},
          .run = run_watch};
}

}  // namespace brokerlab::lab
