// A simulated student takes each challenge, and the commands that the lab has noted are graded.
#include "brokerd/base/text.h"
#include "lab/actions/run_command.h"
#include "lab/backends/sim/play/simulation.h"
#include "lab/classroom/grade/grader.h"
#include "lab/command/capturing_console.h"
#include "lab/course/action_log.h"
#include "lab/course/picks.h"
#include "tests/catch.h"
#include "tests/unit/lab/support.h"

namespace brokerlab::lab {
namespace {

// The student types no `settle`, and only reads for a while after each command. The mysteries have
// seed 1.
struct TypedAttempts {
  std::string challenge;
  const char* right;
  const char* nearly_right;
};

const std::vector<TypedAttempts> kTypedAttempts = {
    {"share-the-lead", "reassign orders-2 3,1,2;elect preferred", "elect preferred"},
    {"lose-a-write", "stop 2 3;produce t x;kill 1;start 2;elect unclean t-0",
     "produce t x;stop 2 3;kill 1;start 2;elect unclean t-0"},
    {"make-a-duplicate", "trap 1 Produce hangup --after;produce payments x --timeout 60s",
     "trap 1 Produce hangup;produce payments x --timeout 60s"},
    {"fool-a-producer", "split 1 2,3;produce t x --acks 1 --to 1;heal",
     "split 1 2,3;produce t x --acks 1 --to 2;heal"},
    {"depose-a-leader", "produce;elect unclean orders-0;kill 2", "kill 2 3"},
    {"survive-a-power-cut", "config topic ledger flush.messages=1",
     "config topic ledger flush.ms=0"},
    {"survive-a-rack", "topic create orders --replication-factor 4 --config min.insync.replicas=2",
     "topic create orders --replication-factor 3 --config min.insync.replicas=2"},
    {"retire-a-broker",
     "start 4;reassign orders-0 1,2,4;reassign orders-1 2,4,1;reassign orders-2 4,1,2",
     "start 4;reassign orders-0 1,2,4;reassign orders-1 2,4,1"},
    {"patch-them-all", "reassign clicks-0 2,3;restart 1;restart 2;restart 3",
     "restart 1;restart 2;restart 3"},
    {"save-the-rest", "elect unclean orders-0;start 3", "start 3;elect unclean orders-0"},
    {"mystery-timeouts", "produce orders x --partition 2;course answer broker=3",
     "course answer broker=1"},
    {"mystery-cut", "course answer broker=3;course answer cut=clients",
     "course answer broker=3 cut=peers"},
    {"mystery-replica", "heal;course answer cause=disk;heal;start 2",
     "course answer cause=disk;heal"},
    {"mystery-loss", "audit orders;course answer cause=zombie", "course answer cause=wipe"},
    {"save-the-metadata", "start 101 103;start 102", "start 102 103;start 101"},
    {"pick-the-survivor", "start 2;elect unclean orders-0;start 1 3",
     "start 1 2;elect unclean orders-0;start 3"},
    {"mystery-quorum", "course answer cause=pause;resume 102 103",
     "course answer cause=pause;heal"},
    {"free-the-readers", "transaction commit bank;produce orders x --transactional-id shop",
     "transaction commit bank"},
    {"tear-a-transaction",
     "stop 3;produce transfers a --partition 0 --transactional-id bank --end open;"
     "produce transfers b --partition 1 --transactional-id bank --producer same;"
     "stop 2;start 3;elect unclean transfers-1",
     "stop 3;produce transfers a --partition 1 --transactional-id bank;"
     "stop 2;start 3;elect unclean transfers-1"},
};

class SimulatedStudent {
 public:
  explicit SimulatedStudent(const std::string& challenge, std::uint64_t seed = 1) {
    ::setenv("XDG_STATE_HOME", scratch_.path.c_str(), 1);
    make_folder(context_.folder);
    run_line("course start " + challenge + " --seed " + std::to_string(seed));
  }
  SimulatedStudent(const SimulatedStudent&) = delete;
  SimulatedStudent& operator=(const SimulatedStudent&) = delete;
  ~SimulatedStudent() { ::unsetenv("XDG_STATE_HOME"); }

  void type(std::string_view lines, Duration pause) {
    for (const std::string_view line : split(lines, ';')) {
      // The student goes on after a mistake, and after a refusal.
      (void)complaint<std::runtime_error>([&] { run_line(line); });
      context_.clock().sleep(pause);
    }
  }

  bool passes_check() {
    return complaint<Refused>([&] { run_line("course check"); }).empty();
  }

  Variables variables() { return present_attempt(context_).variables; }
  std::string answer() { return logged_answer(context_, present_attempt(context_)); }

  Grade grade() {
    const Script exercise = present_attempt(context_).challenge.script;
    const JobFolder folder{scratch_.path + "/job"};
    make_folder(folder.path);
    replace_file(folder.exercise(), source_text(exercise.lines));
    replace_file(folder.answer(), answer());
    folder.write_job({.exercise_name = exercise.name,
                      .seed = 1,
                      .pace = {.mode = context_.settings().mode},
                      .simulated = true,
                      .time_limit = std::chrono::seconds(90)});
    return grade_job(folder, console_);
  }

 private:
  void run_line(std::string_view line) {
    (void)run_command(context_, parse_command(read_words(line, {})));
  }

  ScratchFolder scratch_;
  CapturingConsole console_;
  Context context_{std::make_shared<sim::Simulation>(1, scratch_.path + "/lab"), console_};
};

constexpr std::chrono::seconds kReadingPause{8};

}  // namespace

TEST_CASE("What passes when typed passes when handed in, and a near miss says why",
          "[handing-in]") {
  for (const Script& script : built_in_challenges()) {
    CAPTURE(script.name);
    const auto typed = std::ranges::find(kTypedAttempts, script.name, &TypedAttempts::challenge);
    REQUIRE(typed != kTypedAttempts.end());
    for (const bool is_right : {true, false}) {
      SimulatedStudent student(script.name);
      student.type(is_right ? typed->right : typed->nearly_right, kReadingPause);
      CHECK(student.passes_check() == is_right);
      const Grade grade = student.grade();
      CAPTURE(student.answer(), grade.reason);
      CHECK(grade.verdict == (is_right ? Grade::Verdict::kPassed : Grade::Verdict::kFailed));
      for (const CheckResult& miss : grade.judgement.misses()) {
        CHECK(!miss.complaint.empty());
        CHECK(mentions(grade.reason, miss.complaint + " " + miss.seen));
      }
    }
  }
}

TEST_CASE("The variants that are listed are those that the set-up picks", "[handing-in]") {
  constexpr ClusterMode kMode = ClusterMode::kZooKeeper;
  const Challenge challenge = load_challenge("mystery-cut");
  const std::vector<std::uint64_t> seeds = seeds_of_variants(challenge, kMode);
  REQUIRE(seeds.size() == 9);
  for (const std::uint64_t seed : {seeds[1], seeds[8]}) {
    Variables picked = SimulatedStudent("mystery-cut", seed).variables();
    CHECK(picks_of(challenge, kMode, seed) == "sick=" + picked["sick"] + " cut=" + picked["cut"]);
  }
  CHECK(seeds_of_variants(load_challenge("lose-a-write"), kMode).size() == 1);
}

TEST_CASE("A pause that was too short when typed is too short when handed in", "[handing-in]") {
  SimulatedStudent student("fool-a-producer");
  student.type("split 1 2,3;produce t x --acks 1 --to 1;heal", Milliseconds(1500));
  CHECK(!student.passes_check());
  CHECK(mentions(student.answer(), "split 1 2,3\nwait 0.25"));
  const Grade grade = student.grade();
  CHECK(grade.verdict == Grade::Verdict::kFailed);
  CHECK(grade.hangs_on_timing);
}

}  // namespace brokerlab::lab
