// SIGKILL and SIGSTOP at random instants block nobody and corrupt nothing.
#include <sys/resource.h>

#include "shm/board.h"
#include "shm/controls.h"
#include "shm/encoding.h"
#include "shm/heartbeat.h"
#include "shm/log.h"
#include "tests/unit/shm/crew.h"

namespace brokerlab::shm::test {
namespace {

using Progress = std::function<void()>;

// The first testimony about each numbered thing, which all later ones must match.
class Ledger {
 public:
  [[nodiscard]] bool agrees(std::uint64_t number, std::uint32_t value) {
    std::atomic<std::uint64_t>& entry = entries_[number % entries_.size()];
    const std::uint64_t mine = number << 32 | value;
    std::uint64_t seen = entry;
    while (seen >> 32 < number && !entry.compare_exchange_weak(seen, mine)) {
    }
    if (seen >> 32 != number) return true;
    ++repeats;
    return seen == mine;
  }
  void claim(std::uint64_t number, const char* rule) { insist(agrees(number, ++claims), rule); }

  std::atomic<std::uint64_t> repeats;
  std::atomic<std::uint64_t> claims;

 private:
  std::array<std::atomic<std::uint64_t>, 1 << 16> entries_;
};

struct Testimony {
  Ledger trees;       // By zxid.
  Ledger increments;  // By version.
  Ledger elections;   // By epoch.
  Ledger expiries;    // By session.
};

// Does all that a broker does with the registry, as fast as it can.
class Contender {
 public:
  static constexpr Duration kTimeout = 3s;

  Contender(const std::string& folder, const Options& options, Testimony& testimony)
      : registry_(folder, options), heartbeat_(folder), testimony_(testimony) {}

  // True if it wrote.
  bool take_turn(std::mt19937& random) {
    if (!heartbeat_.beat(session_, kTimeout)) session_ = registry_.open_session("c", kTimeout);
    for (const Expiry& expiry : registry_.expire_overdue()) {
      testimony_.expiries.claim(static_cast<std::uint64_t>(expiry.id), "one is told of an expiry");
    }
    testify();
    stand_for_election();
    if (random() % 16 == 0) registry_.close_session(session_, kNoCause);

    const int version = registry_.tree().find("/count")->stat.version;
    const Op increment = set("/count", std::to_string(version + 1), version);
    const bool wrote = registry_.multi(session_, {increment}, kNoCause).code == Code::kOk;
    if (wrote) testimony_.increments.claim(version + 1, "one write makes each version");
    testify();
    return wrote;
  }

 private:
  void stand_for_election() {
    const Outcome outcome =
        registry_.multi(session_, {ephemeral("/office/leader"), set("/epoch", "")}, kNoCause);
    if (outcome.code != Code::kOk) return;
    testimony_.elections.claim(outcome.results[1].stat.version, "one contender wins an election");
  }

  void testify() {
    const Tree& tree = registry_.tree();
    insist(testimony_.trees.agrees(tree.last_zxid(), checksum_of(Snapshot::encode(tree))),
           "all have the same tree at the same zxid");
  }

  Registry registry_;
  Heartbeat heartbeat_;
  Testimony& testimony_;
  SessionId session_ = kNoSession;
};

// Each fault is a copy of one count, so a mixture of two tables shows.
std::int64_t count_in_faults(const FaultTable& table) {
  const std::int64_t count = table.faults.empty() ? 0 : table.faults[0].delay_ns;
  insist(table.faults == std::vector<Fault>(count == 0 ? 0 : 1 + count % 50, {.delay_ns = count}),
         "the fault table is whole");
  return count;
}

// Its letter follows from its size and its writer, so a mixture of two posts shows.
std::string post_of(std::size_t size, pid_t pid) {
  std::string post(size, static_cast<char>('a' + (size + pid) % 26));
  return post;
}

}  // namespace

TEST_CASE("Registry users survive each other's deaths and pauses", "[shm][signals]") {
  CAPTURE(seed());
  const Scratch scratch;
  const Options options{.log_bytes = 4096};
  Registry observer(scratch.folder(), options);
  must(observer, {create("/count", "0"), create("/office"), create("/epoch")});
  Controls controls(scratch.folder());
  controls.set_frozen(true);
  const Shared<Testimony> testimony;

  Crew crew([&](std::mt19937& random, const Progress& progress) {
    Contender contender(scratch.folder(), options, *testimony);
    while (true) {
      if (contender.take_turn(random)) progress();
    }
  });
  std::set<std::uint64_t> generations;
  for (int strike = 0; strike < 1200; ++strike) {
    crew.strike();
    controls.advance_to(controls.now() + 1s);
    generations.insert(open_hub(scratch.folder(), options)->log_serial);
    REQUIRE(names_in(scratch.home(), "log").size() <= 4 * Crew::kSize);
  }
  crew.end_all();

  controls.advance_to(controls.now() + Contender::kTimeout);
  static_cast<void>(observer.expire_overdue());
  controls.advance_to(controls.now() + Contender::kTimeout);  // For one who died while opening.
  static_cast<void>(observer.expire_overdue());
  const Tree& tree = observer.tree();
  CHECK(tree == Registry(scratch.folder()).tree());
  CHECK(tree.sessions().empty());
  CHECK_FALSE(Heartbeat(scratch.folder()).until_next_expiry());

  // No acknowledged write is lost, and only a killed writer's goes unacknowledged.
  const std::uint64_t count = tree.find("/count")->stat.version;
  CHECK(tree.find("/count")->data == std::to_string(count));
  CHECK(count >= testimony->increments.claims);
  CHECK(count <= testimony->increments.claims + crew.kills());
  // Each epoch had one leader's node made, and removed before the next.
  CHECK(tree.find("/office")->stat.cversion == 2 * tree.find("/epoch")->stat.version);
  CHECK(tree.find("/epoch")->stat.version >= static_cast<int>(testimony->elections.claims));

  CHECK(generations.size() > 50);
  CHECK(testimony->elections.claims > 50);
  CHECK(testimony->expiries.claims > 50);
  CHECK(testimony->trees.repeats > 50);
  CHECK(fs::file_size(numbered_path(scratch.home(), kLogPrefix,
                                    open_hub(scratch.folder(), options)->log_serial)) < 65536);
}

TEST_CASE("Writers of the controls survive each other's deaths and pauses", "[shm][signals]") {
  CAPTURE(seed());
  const Scratch scratch;
  Controls observer(scratch.folder());
  struct Seen {
    Word lab_time;
    Word session_time;
    Ledger changes;
  };
  const Shared<Seen> seen;
  const auto look = [&](Word& latest, const std::function<Instant()>& clock) {
    const std::uint64_t before = latest;
    const std::uint64_t now = clock().time_since_epoch().count();
    insist(now >= before, "time does not go back, from one process to another");
    raise_to(latest, now);
  };

  Crew crew([&](std::mt19937& random, const Progress& progress) {
    for (Controls controls(scratch.folder());; progress()) {
      if (random() % 2 == 0) controls.set_frozen(random() % 2 == 0);
      if (random() % 4 == 0) controls.set_speed(random() % 2 == 0 ? 0.25 : 4);
      if (random() % 4 == 0) controls.advance_to(controls.now() + 1ms);
      std::int64_t count = 0;
      const bool changed = controls.change_faults([&](FaultTable& table) {
        count = count_in_faults(table) + 1;
        table.faults.assign(1 + count % 50, {.delay_ns = count});
        table.outage = random() % 2 == 0;
      });
      insist(changed, "a small table fits");
      seen->changes.claim(count, "no change is lost");
      for (int i = 0; i < 20; ++i) {
        look(seen->lab_time, [&] { return controls.now(); });
        look(seen->session_time, [&] { return controls.session_now(); });
      }
    }
  });
  for (int strike = 0; strike < 1000; ++strike) {
    crew.strike();
    look(seen->lab_time, [&] { return observer.now(); });
  }
  crew.end_all();

  const std::uint64_t count = count_in_faults(observer.faults());
  CHECK(count >= seen->changes.claims);
  CHECK(count <= seen->changes.claims + crew.kills());
  observer.set_frozen(false);
  CHECK(names_in(scratch.home(), "settings.").size() == 1);
}

TEST_CASE("Writers of one board slot survive each other's deaths and pauses", "[shm][signals]") {
  CAPTURE(seed());
  const Scratch scratch;
  const auto read_after = [&](std::uint64_t number) {
    const Post post = read_board(scratch.folder(), 1).value();
    insist(post.payload == post_of(post.payload.size(), post.pid), "a post is whole");
    insist(post.number >= number, "post numbers do not go back");
    return post.number;
  };
  Crew crew([&](std::mt19937& random, const Progress& progress) {
    std::uint64_t number = 0;
    for (BoardWriter writer(scratch.folder(), 1);; progress()) {
      writer.mark_stale();
      insist(writer.post(post_of(random() % 20'000, getpid())), "a small post fits");
      if (random() % 8 == 0) number = read_after(number + 1);
    }
  });
  std::uint64_t number = 0;
  for (int strike = 0; strike < 1000; ++strike) {
    crew.strike();
    number = read_after(number);
  }
  crew.end_all();

  CHECK(read_after(number) >= 1000);
  REQUIRE(BoardWriter(scratch.folder(), 1).post(""));
  CHECK(names_in(scratch.home(), "post.").size() == 1);
}

TEST_CASE("Creation and recovery survive deaths and pauses", "[shm][signals]") {
  CAPTURE(seed());
  std::mt19937 random(seed());
  for (int lab = 0; lab < 30; ++lab) {
    const Scratch scratch;
    for (int boot = 1; boot <= 4; ++boot) {
      const Options options{.boot_id = std::to_string(boot), .log_bytes = 1024};
      const auto sign_in = [&] {
        Registry registry(scratch.folder(), options);
        insist(registry.multi(kNoSession, {set("/", "")}, kNoCause).code == Code::kOk, "it writes");
      };
      // The signal may come too late, when the child has done its work and gone.
      const auto interrupt = [&](pid_t pid, int signal) {
        std::this_thread::sleep_for(std::chrono::microseconds(random() % 1000));
        kill(pid, signal);
        const int status = wait_for_child(pid);
        CHECK((status == 0 || WIFSTOPPED(status) || WTERMSIG(status) == SIGKILL));
        return status != 0;
      };
      const pid_t stopped = fork_child(sign_in);
      const bool was_stopped = interrupt(stopped, SIGSTOP);
      interrupt(fork_child([&] { const Controls opener(scratch.folder(), options); }), SIGKILL);

      for (const pid_t racer : {fork_child(sign_in), fork_child(sign_in)}) {
        CHECK(wait_for_child(racer) == 0);
      }
      if (was_stopped) {
        kill(stopped, SIGCONT);
        CHECK(wait_for_child(stopped) == 0);
      }
      REQUIRE(Registry(scratch.folder(), options).tree().find("/")->stat.version == 3 * boot);
      CHECK(names_in(scratch.folder(), "boot-").size() == 1);
    }
  }
}

TEST_CASE("A file that cannot be reserved is an error, and costs nothing", "[shm][signals]") {
  const Scratch scratch;
  Registry registry(scratch.folder(), {.log_bytes = 1024});
  must(registry, {create("/kept")});
  const pid_t child = fork_child([&] {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit nothing{0, 0};
    setrlimit(RLIMIT_FSIZE, &nothing);
    const std::string refusal = refusal_of(
        [&] { return registry.multi(kNoSession, {set("/", std::string(4096, 'x'))}, kNoCause); });
    _exit(mentions(refusal, "cannot reserve space for " + scratch.home()) ? 0 : 1);
  });
  CHECK(wait_for_child(child) == 0);
  CHECK(names_in(scratch.home(), "log") == std::vector<std::string>{"log.1"});
  must(registry, {set("/kept", "there is room again", 0)});
}

}  // namespace brokerlab::shm::test
