#include "lab/classroom/grade/pool.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <deque>
#include <list>

#include "brokerd/base/text.h"
#include "lab/backends/process/process.h"
#include "lab/backends/process/process_backend.h"
#include "lab/cluster/files.h"
#include "lab/cluster/throwaway.h"
#include "lab/course/answer_limits.h"
#include "lab/course/challenge.h"

namespace brokerlab::lab {
namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr int kRunsMax = 3;
constexpr int kStretchPerRun = 3;
constexpr Milliseconds kPoolPoll{50};
constexpr std::size_t kBarWidth = 30;

// Files come and go while we look, so what cannot be read counts as nothing.
std::int64_t bytes_on_disk(const std::string& path) {
  constexpr std::int64_t kBlockBytes = 512;
  struct stat status {};
  if (::lstat(path.c_str(), &status) != 0) return 0;
  std::int64_t bytes = status.st_blocks * kBlockBytes;
  if (!S_ISDIR(status.st_mode)) return bytes;
  for (const std::string& name : list_folder(path)) {
    bytes += bytes_on_disk(fmt::format("{}/{}", path, name));
  }
  return bytes;
}

// A running grader. Its destructor removes all its processes and files.
class GraderProcess {
 public:
  GraderProcess(Console& console, std::string path, Submission& submission)
      : console_(console), folder_{std::move(path)}, submission_(submission) {}
  GraderProcess(const GraderProcess&) = delete;
  GraderProcess& operator=(const GraderProcess&) = delete;

  ~GraderProcess() {
    try {
      if (grader_) kill_process(*grader_);
      Context context(open_process_lab(folder_.lab()), console_);
      if (context.has_lab()) context.lifecycle().purge(context);
      remove_tree(folder_.path);
    } catch (const std::exception& error) {
      console_.note(error.what());
    }
  }

  void begin(const Script& exercise, const Job& job) {
    make_folder(folder_.path);
    replace_file(folder_.answer(), submission_.text);
    replace_file(folder_.exercise(), source_text(exercise.lines));
    folder_.write_job(job);
    // The grader enforces its own time limits. This deadline is for a grader that hangs.
    deadline_ = began_ + job.time_limit + 4 * job.lab_time_limit();
    grader_ = spawn_detached({.argv = {sibling_program("ctl"), "--lab", folder_.lab(), "exercise",
                                       "grader", folder_.path},
                              .log = folder_.log(),
                              .dies_with_us = true});
  }

  // Returns nothing while the grader is still running.
  [[nodiscard]] std::optional<Grade> outcome() const {
    const bool ended = state_of(*grader_) == ProcessState::kStopped;
    if (bytes_on_disk(folder_.lab()) > kGradedDiskBytesMax) {
      return Grade{Grade::Verdict::kRejected,
                   "An answer may use at most " + format_size(kGradedDiskBytesMax) + " of disk."};
    }
    if (!ended && SteadyClock::now() < deadline_) return std::nullopt;
    if (!ended) return Grade{Grade::Verdict::kTimeout, "It hung, and was stopped."};
    if (auto grade = folder_.read_grade()) return grade;
    return Grade{Grade::Verdict::kLabFault,
                 "The process that ran it has died. " + read_file(folder_.log()).value_or("")};
  }

  [[nodiscard]] Submission& submission() const { return submission_; }
  [[nodiscard]] Duration elapsed() const { return SteadyClock::now() - began_; }

 private:
  Console& console_;
  JobFolder folder_;
  Submission& submission_;
  std::optional<ProcessIdentity> grader_;
  SteadyClock::time_point began_ = SteadyClock::now();
  SteadyClock::time_point deadline_;
};

class Pool {
 public:
  Pool(Context& context, const Script& exercise, Job pattern, std::vector<Submission>& submissions)
      : context_(context),
        exercise_(exercise),
        pattern_(std::move(pattern)),
        total_(submissions.size()) {
    for (Submission& submission : submissions) {
      if (!submission.grade) waiting_.push_back(&submission);
    }
  }

  void run(std::size_t at_once) {
    while (!waiting_.empty() || !graders_.empty()) {
      context_.throw_if_interrupted();
      // We start only one in each round, because a lab needs the most processor time as it starts.
      if (!waiting_.empty() && graders_.size() < at_once) start_next();
      graders_.remove_if([this](const GraderProcess& grader) { return collect(grader); });
      show_progress();
      std::this_thread::sleep_for(kPoolPoll);
    }
    context_.console.progress("");
  }

 private:
  void start_next() {
    Submission& submission = *waiting_.front();
    waiting_.pop_front();
    Job job = pattern_;
    job.plays_solution = submission.is_solution;
    job.seed = submission.variant.seed;
    job.pace.mode = submission.mode;
    for (int run = 0; run < submission.runs; ++run) {
      job.pace.stretch *= kStretchPerRun;
      job.time_limit *= kStretchPerRun;
      job.slowdown *= kStretchPerRun;
    }
    ++submission.runs;
    try {
      graders_
          .emplace_back(context_.console, fmt::format("{}/{}", context_.folder, ++seated_),
                        submission)
          .begin(exercise_, job);
      return;
    } catch (const std::runtime_error& error) {
      submission.grade = Grade{Grade::Verdict::kLabFault, error.what()};
    }
    graders_.pop_back();
  }

  // Returns true if the grader has finished.
  bool collect(const GraderProcess& grader) {
    std::optional<Grade> grade;
    try {
      grade = grader.outcome();
    } catch (const std::runtime_error& error) {
      grade = Grade{Grade::Verdict::kLabFault, error.what()};
    }
    if (!grade) return false;
    Submission& submission = grader.submission();
    submission.took = grader.elapsed();
    if (grade->verdict != Grade::Verdict::kStarved) {
      if (grade->verdict != Grade::Verdict::kPassed) grade->reason += submission.remark;
      grade->reason = printable(trim(grade->reason));
      submission.grade = std::move(grade);
    } else if (submission.runs < kRunsMax) {
      waiting_.push_back(&submission);
    } else {
      submission.grade = Grade{
          Grade::Verdict::kLabFault,
          fmt::format("The lab was starved in {} runs. {} Grade it on a quieter machine, or with "
                      "fewer --jobs.",
                      kRunsMax, grade->reason)};
    }
    return true;
  }

  void show_progress() const {
    const std::size_t done = total_ - waiting_.size() - graders_.size();
    context_.console.progress(fmt::format("[{:<{}}] {} of {} graded, {} running",
                                          std::string(kBarWidth * done / total_, '#'), kBarWidth,
                                          done, total_, graders_.size()));
  }

  Context& context_;
  const Script& exercise_;
  Job pattern_;
  std::size_t total_;
  int seated_ = 0;
  std::deque<Submission*> waiting_;
  std::list<GraderProcess> graders_;
};

}  // namespace

void grade_all(Console& console, const Script& exercise, const Job& pattern, std::size_t at_once,
               std::vector<Submission>& submissions) {
  const TemporaryFolder scratch(console);
  Context context(open_process_lab(scratch.path()), console);
  Pool(context, exercise, pattern, submissions).run(at_once);
}

}  // namespace brokerlab::lab
