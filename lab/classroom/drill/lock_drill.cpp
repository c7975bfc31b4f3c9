#include "lab/classroom/drill/lock_drill.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "brokerd/base/text.h"
#include "lab/backends/process/process_port.h"
#include "lab/classroom/drill/report.h"
#include "lab/cluster/faults.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr int kLockCopies = 3;

struct LockCopy {
  int number = 0;
  gateway::KnownClient client;
  std::optional<UserProgram> program;
  std::size_t started_in = 0;            // The number of the phase.
  bool is_deposed = false;               // It has lost the lock, and cannot have got it again.
  bool is_delayed = false;               // Its writes do not reach the resource yet.
  std::vector<std::int64_t> on_the_way;  // The tokens of those writes.
};

class LockDrill {
 public:
  LockDrill(Context& context, const DrillOptions& options)
      : context_(context), options_(options), record_{*context.seed} {}

  LockRecord run() {
    start_lab();
    for (LockCopy& copy : copies_) start(copy);
    calm("calm at first");
    std::mt19937_64 random(record_.seed);
    for (const LockFault& fault :
         shuffled(std::vector(std::begin(kLockFaults), std::end(kLockFaults)), random)) {
      if (!record_.verdict.stuck.empty() || !record_.verdict.misformed.empty()) break;
      if (!options_.only.empty() && std::ranges::count(options_.only, fault.name) == 0) continue;
      inject(fault);
      if (record_.verdict.stuck.empty()) calm(fmt::format("calm after {}", fault.name));
    }
    for (LockCopy& copy : copies_) copy.program->begin_to_end();
    for (LockCopy& copy : copies_) copy.program->end();
    record_.errors = last_lines(record_.errors, SIZE_MAX);
    if (!record_.verdict.misformed.empty())
      record_.verdict = {.misformed = record_.verdict.misformed};
    return record_;
  }

 private:
  [[nodiscard]] Duration session() const { return context_.units().session; }

  void play(const std::string& line) {
    SilentView view(context_.console);
    Player player(context_, view);
    player.play(parse_step(line, player.variables()), 0);
  }

  void start_lab() {
    play("up --brokers 1");
    gateway::Plan plan{.may_move = true, .session_max = session()};
    for (int number = 1; LockCopy & copy : copies_) {
      copy.number = number++;
      copy.client = {fmt::format("127.0.2.{}", copy.number),
                     {fmt::format("copy-{}", copy.number),
                      shm::kFirstZnodeClient - kZnodeClientsMax - copy.number}};
      plan.known_clients.push_back(copy.client);
    }
    start_gateway(context_, plan);
  }

  void start(LockCopy& copy) {
    const std::int32_t port = gateway::read_plan({context_.folder}).value().port;
    ProgramPlan plan{.words = options_.words,
                     .values = {{"zookeeper", fmt::format("{}:{}", copy.client.host, port)}},
                     .separates_errors = true,
                     .is_lab_throwaway = context_.throwaway};
    append_unless_placed(plan.words, {"zookeeper"});
    copy.program.emplace(context_.folder, plan);
    copy.started_in = std::max<std::size_t>(record_.phases.size(), 1);
  }

  // The resource's rule.
  bool write(std::int64_t token) {
    const bool is_accepted = token >= highest_;
    ++(is_accepted ? record_.phases.back().accepted : record_.phases.back().refused);
    highest_ = std::max(highest_, token);
    return is_accepted;
  }

  void write_as_deposed(const LockCopy& copy, std::int64_t token) {
    const std::int64_t before = highest_;
    LockPhase& phase = record_.phases.back();
    if (!write(token) || phase.deposed_accepted++ > 0 || !record_.verdict.unsafe.empty()) return;
    record_.verdict.unsafe.push_back(fmt::format(
        "In \"{}\", the resource accepted the token {} from copy {}, which had lost its session, "
        "after it had accepted {} from copy {}. Take the token when you get the lock, and keep it "
        "for as long as you hold it. It must be higher for each holder, as the czxid of the "
        "lock's node is.",
        phase.name, token, copy.number, before, writer_->number));
  }

  // Two pipes do not tell which line came first. So the lines of one look go in order of token.
  void look() {
    std::vector<std::pair<std::int64_t, LockCopy*>> writes;
    for (LockCopy& copy : copies_) {
      for (const std::string& line : copy.program->errors().take_lines()) {
        const std::string text = fmt::format("copy {}: {}", copy.number, line);
        context_.console.note(last_lines(text, 1));
        keep_error_line(record_.errors, text);
      }
      for (const std::string& line : copy.program->output().take_lines()) {
        const std::optional<std::int64_t> token = parse_integer(trim(line));
        if (token && *token >= 0) {
          writes.emplace_back(*token, &copy);
        } else if (!trim(line).empty() && record_.verdict.misformed.empty()) {
          record_.verdict.misformed.push_back(
              fmt::format("It printed {}. Print only the token, as a whole number of 0 or more on "
                          "a line of its "
                          "own. Send other text to standard error.",
                          in_quotes(line)));
        }
      }
    }
    std::ranges::stable_sort(writes, {}, [](const auto& each) { return each.first; });
    for (const auto& [token, copy] : writes) {
      if (copy->is_delayed) {
        copy->on_the_way.push_back(token);
      } else if (copy->is_deposed) {
        write_as_deposed(*copy, token);
      } else if (write(token)) {
        writer_ = copy;
      }
    }
  }

  bool await(const std::string& what, Duration timeout, const std::function<bool()>& done) {
    return context_.wait_until({what, timeout, false, Milliseconds(10)}, [&] {
      look();
      return done() || !record_.verdict.misformed.empty();
    });
  }

  // A program may end when it has lost its session. As a supervisor would, the drill then starts it
  // again, but only once in a phase. It returns false if every copy has ended for good.
  bool keep_running() {
    bool runs = false;
    for (LockCopy& copy : copies_) {
      const bool has_ended = copy.program->exit_status().has_value();
      const bool may_start = !copy.is_deposed && copy.started_in < record_.phases.size();
      if (has_ended && may_start) start(copy);
      runs = runs || !has_ended || may_start;
    }
    return runs;
  }

  // `when` begins the sentence of the verdict. It returns false if no write was accepted.
  bool await_accepted_write(const std::string& when) {
    look();
    writer_ = nullptr;
    const int refused_before = record_.phases.back().refused;
    (void)await("a write", options_.patience,
                [&] { return writer_ != nullptr || !keep_running(); });
    if (writer_ != nullptr) return true;
    std::string reason = fmt::format(
        "nobody wrote for {}. The holder must print its token again and again, and flush each "
        "line. A copy that has lost its session must end, or ask for the lock again.",
        format_duration(options_.patience));
    if (record_.phases.back().refused > refused_before) {
      reason = fmt::format(
          "the resource refused every write, because it had accepted the token {}. Each holder's "
          "token must be higher than that of the holder before it. A copy that has lost its "
          "session must stop writing, and ask for the lock again.",
          highest_);
    } else if (!keep_running()) {
      reason = fmt::format("every copy had ended, the first with {}.",
                           describe_status(*copies_[0].program->exit_status()));
    }
    record_.verdict.stuck.push_back(fmt::format("{}, {}", when, reason));
    return false;
  }

  void calm(const std::string& name) {
    record_.phases.push_back({name});
    (void)await_accepted_write("With no fault in force");
  }

  [[nodiscard]] bool has_session(const LockCopy& copy) {
    return std::ranges::any_of(context_.snapshot().client_sessions,
                               [&](const ClientSessionStatus& each) {
                                 return each.session.owner == copy.client.owner.name;
                               });
  }

  void inject(const LockFault& fault) {
    LockCopy& victim = *writer_;
    const std::string story = fmt::format(fmt::runtime(fault.story), victim.number);
    context_.console.note(fmt::format("{}: {}.", fault.name, story));
    record_.phases.push_back({std::string(fault.name), story});
    if (fault.name == "outage") {
      play("outage");
      (void)await("the outage", 2 * session(), [] { return false; });
      return play("heal");
    }
    // Its latest write may have reached the resource already. A network can also deliver it twice.
    victim.is_deposed = victim.is_delayed = true;
    victim.on_the_way = {highest_};
    change_faults(context_, [&](shm::FaultTable& table) {
      put_fault(table, {.subject = victim.client.owner.party, .target = shm::kRegistry});
    });
    if (fault.name == "crash") victim.program->signal(SIGKILL);
    if (fault.name == "pause") victim.program->signal(SIGSTOP);
    (void)await(fmt::format("the session of copy {} to end", victim.number), options_.patience,
                [&] { return !has_session(victim); });
    if (await_accepted_write(fmt::format("After copy {} had lost its session in \"{}\"",
                                         victim.number, fault.name))) {
      if (fault.name == "pause") victim.program->signal(SIGCONT);
      victim.is_delayed = false;
      for (const std::int64_t token : victim.on_the_way) write_as_deposed(victim, token);
      if (fault.name != "crash") {
        (void)await("the deposed holder's writes", session() / 2,
                    [&] { return record_.phases.back().deposed_accepted > 0; });
      }
    }
    if (fault.name == "pause") victim.program->signal(SIGCONT);
    victim.is_deposed = victim.is_delayed = false;
    play("heal");
  }

  Context& context_;
  const DrillOptions& options_;
  LockRecord record_;
  std::array<LockCopy, kLockCopies> copies_;
  std::int64_t highest_ = 0;    // The highest token that the resource has accepted.
  LockCopy* writer_ = nullptr;  // The copy whose write it accepted last.
};

}  // namespace

LockRecord drill_lock(Context& context, const DrillOptions& options) {
  return LockDrill(context, options).run();
}

Output show_lock_drill(const Console& console, const LockRecord& record) {
  std::vector<Row> rows = {{"PHASE", "ACCEPTED", "REFUSED", "ACCEPTED FROM THE DEPOSED"}};
  for (std::string& title : rows[0]) title = console.styled(Style::kFaint, title);
  std::vector<Json> phases;
  for (const LockPhase& phase : record.phases) {
    rows.push_back({phase.name, std::to_string(phase.accepted), std::to_string(phase.refused),
                    std::to_string(phase.deposed_accepted)});
    phases.push_back(Json::object({{"name", phase.name},
                                   {"fault", phase.story.empty() ? Json() : Json(phase.story)},
                                   {"accepted", phase.accepted},
                                   {"refused", phase.refused},
                                   {"deposed_accepted", phase.deposed_accepted}}));
  }
  Json::Fields fields = fields_of(record.verdict);
  fields.insert(fields.end(), {{"seed", record.seed}, {"spells", Json::array(phases)}});
  return {format_table(rows) + "\n\n" + show_verdict(console, record.verdict),
          Json::object(fields)};
}

}  // namespace brokerlab::lab
