#include "lab/search/chaos/chaos_run.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/events/controller.h"
#include "brokerd/metadata/topic_name.h"
#include "lab/cluster/clients.h"
#include "lab/cluster/pending.h"
#include "lab/cluster/selectors.h"
#include "lab/command/table.h"
#include "lab/explain/audit/comparison.h"
#include "lab/explain/facts/query.h"
#include "lab/script/single_line.h"
#include "lab/search/chaos/reader_progress.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kChaosTopics = 2;  // Each has a writer, and a member of the one group.
constexpr std::int32_t kChaosPartitions = 3;
constexpr Milliseconds kChaosPoll{20};
constexpr Milliseconds kLedgerPoll{200};

bool all_nodes_run(const Snapshot& cluster) {
  return std::ranges::all_of(cluster.nodes(), [](const BrokerStatus* node) {
    return node->state == ProcessState::kRunning;
  });
}

}  // namespace

std::string as_comment(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    lines.push_back(line.empty() ? "#" : fmt::format("# {}", line));
  }
  return join(lines, "\n");
}

ChaosRun::ChaosRun(Context& context, ChaosOptions options)
    : context_(context),
      options_(std::move(options)),
      silent_view_(context.console),
      player_(context, silent_view_),
      record_{*context.seed} {}

ChaosRecord ChaosRun::run() {
  comment(
      fmt::format("Seed {0}. To repeat it, save this and: ctl run FILE --seed {0}", record_.seed));
  if (!options_.up.empty()) play(options_.up);

  const ChaosScope scope = set_up();
  ChaosPlan plan(record_.seed, scope);
  for (const std::string& topic : topics_) {
    play(fmt::format("topic create {} --partitions {} --config retention.bytes=-1", topic,
                     kChaosPartitions));
    // No write may time out: librdkafka then takes a new epoch, and a retry can duplicate.
    play(fmt::format("load start {} --group chaos --timeout 1h {}", topic, options_.writer));
  }
  const Query unclean = parse_query("config:" + topics_[0] + ":unclean.leader.election.enable");
  allows_unclean_ = options_.unsafe ||
                    answer_text(answer_query(context_, context_.snapshot(), unclean)) == "true";
  began_ = context_.now();
  play_rounds(plan);
  record_.took = context_.now() - began_;
  const bool stuck = std::ranges::count(record_.findings, "stuck", &ChaosFinding::about) > 0;
  audit_all(!stuck && recover());
  return std::move(record_);
}

void ChaosRun::clear_up() {
  if (!crash_detector_) return;  // Nothing has been done to the cluster yet.
  std::vector<std::string> lines = mending_lines();
  for (const std::string& topic : topics_) lines.push_back("load stop " + topic);
  for (const std::string& line : lines) {
    const LineResult result =
        run_single_line(*context_.backend(), false, line, [] { return false; });
    if (!result.done && !line.starts_with("load")) context_.console.note(result.text);
  }
}

ChaosScope ChaosRun::set_up() {
  const Snapshot cluster = context_.snapshot();
  ChaosScope scope{.kinds = options_.kinds,
                   .unsafe = options_.unsafe,
                   .keeps_ports = context_.settings().ports != "auto",
                   .mode = cluster.mode};
  for (const BrokerStatus& voter : cluster.controllers) {
    if (!voter.is_broker) scope.controllers.push_back(voter.id);
  }
  for (const BrokerStatus& broker : cluster.brokers) scope.brokers.push_back(broker.id);
  if (scope.brokers.size() < 3 ||
      std::ranges::any_of(cluster.brokers, &BrokerStatus::started_by_hand)) {
    throw Refused("Chaos needs three brokers or more, all started by ctl. Leave out --lab.");
  }
  if (!all_nodes_run(cluster) || cluster.faults.outage || !cluster.faults.faults.empty() ||
      cluster.frozen) {
    throw Refused(
        "Chaos needs a healthy cluster to begin with: ctl heal, thaw, resume all, start all");
  }
  if (!options_.spared.empty()) scope.spared = select_brokers(cluster, options_.spared);
  for (int number = 1; topics_.size() < kChaosTopics; ++number) {
    const std::string topic = fmt::format("chaos{}", number);
    if (cluster.topics.contains(topic)) continue;
    topics_.push_back(topic);
    for (std::int32_t i = 0; i < kChaosPartitions; ++i) scope.partitions.push_back({topic, i});
  }
  crash_detector_.emplace(context_);
  return scope;
}

void ChaosRun::play_rounds(ChaosPlan& plan) {
  const Instant end =
      options_.span ? context_.now() + context_.duration(*options_.span) : Instant::max();
  const auto goes_on = [&] {
    return record_.passed() && context_.now() < end &&
           record_.fault_count() < options_.faults.value_or(INT64_MAX);
  };
  while (goes_on()) {
    const Round round = plan.next_round();
    if (!round.after_recovery) {
      lift_all_faults();
    } else if (!recover()) {
      return;
    }
    for (const PlannedFault& each : round.faults) {
      if (goes_on()) inject(each);
    }
  }
}

void ChaosRun::inject(const PlannedFault& planned) {
  comment(fmt::format("Fault {}", record_.fault_count() + 1));
  std::string_view kind = planned.kind;
  for (const std::string& line : planned.lines) {
    const Step step = parse_step(line, {});
    if (risks_metadata(step)) {
      comment(fmt::format("Left out, because it could lose committed metadata: {}", line));
      kind = "kill";
      continue;
    }
    std::vector<LossRisk> risked = disks_at_risk(step);
    if (!risked.empty() && !options_.unsafe) {
      comment(fmt::format("Left out, because it could lose a committed record: {}", line));
      kind = "kill";
      continue;
    }
    if (!try_to_play(line) && &line == &planned.lines.front()) return;
    for (LossRisk& risk : risked) {
      risk.time = context_.now();
      lost_disks_.push_back(risk);
    }
  }
  ++record_.faults[kind];
}

// A voter may be wiped only while all the others work. They have all that it has helped to commit.
bool ChaosRun::risks_metadata(const Step& step) {
  if (!step.runs("wipe")) return false;
  const Snapshot cluster = context_.snapshot();
  const BrokerStatus& wiped =
      select_broker(cluster, step.invocation.arguments.all("BROKER").front());
  if (!wiped.is_voter) return false;
  const Offset held = wiped.last_view && wiped.last_view->quorum ? wiped.last_view->quorum->log_end
                                                                 : cluster.metadata_log.end;
  const auto has_more = [&](const BrokerStatus& other) {
    return other.id == wiped.id ||
           (other.quorum() != nullptr && other.quorum()->high_watermark > held);
  };
  return cluster.controllers.size() < 3 || !std::ranges::all_of(cluster.controllers, has_more);
}

// The replicas that would lose data in this step while they may still be elected.
std::vector<LossRisk> ChaosRun::disks_at_risk(const Step& step) {
  if (!step.runs("wipe") && !step.runs("powercut")) return {};
  const Snapshot cluster = context_.snapshot();
  std::vector<LossRisk> risks;
  for (const BrokerId id : select_brokers(cluster, step.invocation.arguments.all("BROKER"))) {
    for (const auto& [name, topic] : cluster.topics) {
      for (const PartitionStatus& status : topic.partitions) {
        // While its session lasts, a request to add it to the ISR may be on its way.
        const bool counted_on = cluster.broker(id).registered
                                    ? contains(status.assignment.replicas, id)
                                    : status.state && (contains(status.state->isr, id) ||
                                                       contains(status.state->elr, id) ||
                                                       contains(status.state->last_known_elr, id));
        if (counted_on) risks.push_back({.partition = status.partition, .broker = id});
      }
    }
  }
  return risks;
}

std::vector<std::string> ChaosRun::mending_lines() const {
  const std::string nodes = crash_detector_->cluster().is_kraft() ? "controllers all" : "all";
  return {"heal", "resume " + nodes, "start " + nodes};
}

void ChaosRun::lift_all_faults() {
  for (const std::string& line : mending_lines()) try_to_play(line);
}

bool ChaosRun::recover() {
  const Instant began = context_.now();
  if (record_.fault_count() > 0) lift_all_faults();
  std::vector<LoadReport> marks;
  std::optional<std::string> awaited;
  const Wait wait{"the cluster to recover", context_.duration(options_.patience), true, kChaosPoll};
  const bool recovered = context_.wait_until(wait, [&] {
    awaited = awaited_for_recovery();
    if (!awaited) awaited = stalled_load(marks);
    return !awaited;
  });
  if (!recovered) {
    record_.findings.push_back(
        {"stuck", fmt::format("The cluster has not recovered {} after every fault was lifted: it "
                              "is still waiting for {}.",
                              format_duration(wait.timeout), awaited.value_or(""))});
    return false;
  }
  ++record_.recoveries;
  record_.longest_recovery = std::max(record_.longest_recovery, context_.now() - began);
  sample_usage(crash_detector_->cluster(), record_.fault_count(), record_.usage);
  try_to_play("expect under-replicated == 0 within " + options_.patience);
  return true;
}

std::optional<std::string> ChaosRun::awaited_for_recovery() {
  look();
  // A trap or a failed disk can take effect just after it was lifted.
  if (!all_nodes_run(crash_detector_->cluster()) ||
      !crash_detector_->cluster().faults.faults.empty()) {
    lift_all_faults();
    (void)context_.wait_until({"the brokers", context_.units().session}, [] { return false; });
    return "every broker to run";
  }
  const Snapshot& cluster = crash_detector_->cluster();
  if (auto change = pending_change(cluster)) return change;
  for (const auto& [name, topic] : cluster.topics) {
    for (const PartitionStatus& status : topic.partitions) {
      if (status.under_replicated() || status.assignment.is_moving() ||
          cluster.claimants(status.partition) != BrokerList{status.leader()}) {
        return printable(to_string(status.partition)) + " to have one leader and a full ISR";
      }
    }
  }
  return std::nullopt;
}

// `marks` are the loads' reports from when the brokers were first seen to be well.
std::optional<std::string> ChaosRun::stalled_load(std::vector<LoadReport>& marks) {
  std::optional<std::string> stalled;
  for (std::size_t i = 0; i < topics_.size(); ++i) {
    const LoadReport now = context_.clients().load_on(topics_[i]).value_or(LoadReport{});
    if (marks.size() == i) marks.push_back(now);
    if (now.acked == marks[i].acked || now.failed > marks[i].failed ||
        std::chrono::microseconds(now.wait_us) > context_.units().session) {
      stalled = fmt::format("the writes to {} to be acknowledged", topics_[i]);
      marks[i].failed = now.failed;
    }
  }
  return stalled;
}

void ChaosRun::audit_all(bool recovered) {
  const Instant end = context_.now();
  const auto progress = [&](const std::string& topic) {
    return follow_reader(ledger_folder(context_.folder, crash_detector_->cluster().topic(topic).id),
                         end);
  };
  const auto has_read = [&](const std::string& topic) { return progress(topic).caught_up; };
  if (recovered) {
    (void)context_.wait_until(
        {"the group to read everything", context_.duration(options_.patience), true, kLedgerPoll},
        [&] { return std::ranges::all_of(topics_, has_read); });
  }
  for (const std::string& topic : topics_) play("load stop " + topic);
  look();
  for (const std::string& topic : topics_) {
    const Audit& audit = record_.audits.emplace_back(take_audit(context_, topic));
    std::vector<RecordId> unread;
    if (recovered) {
      std::ranges::set_difference(progress(topic).unread, audit.findings.lost,
                                  std::back_inserter(unread));
    }
    std::ranges::move(judge_audit(audit, unread, risks()), std::back_inserter(record_.findings));
    context_.console.emit({"audit " + topic, Json::object({{"command", "audit " + topic}})});
  }
  for (const JournalEntry& entry : crash_detector_->replaced_writers()) {
    if (entry.time >= began_) ++record_.writers_replaced;
  }
  if (recovered) compare_replicas();
}

void ChaosRun::compare_replicas() {
  std::vector<TopicPartition> differing;
  const Snapshot& cluster = crash_detector_->cluster();
  // The last writes and commits may still be on their way to a follower.
  (void)context_.wait_until(
      {"the replicas to agree", 4 * context_.units().lag, true, kLedgerPoll}, [&] {
        differing.clear();
        record_.partitions_compared = 0;
        for (const auto& [name, topic] : cluster.topics) {
          const bool ours = std::ranges::count(topics_, name) > 0;
          if (!ours && name != kOffsetsTopic) continue;
          for (const PartitionStatus& status : topic.partitions) {
            std::vector<std::string> log_dirs;
            for (const BrokerId id : status.assignment.replicas) {
              log_dirs.push_back(cluster.broker(id).log_dir);
            }
            // Other groups may be committing, and each broker compacts at a different time.
            const LogComparison logs = compare_logs(log_dirs, status.partition);
            if (ours ? !logs.identical : logs.divergence.has_value()) {
              differing.push_back(status.partition);
            }
            ++record_.partitions_compared;
          }
        }
        return differing.empty();
      });
  for (const TopicPartition& id : differing) {
    record_.findings.push_back(judge_difference(id, risks()));
  }
}

void ChaosRun::play(const std::string& line) {
  player_.play(parse_step(line, {}), 0);
  context_.console.emit({line, Json::object({{"command", line}})});
}

bool ChaosRun::try_to_play(const std::string& line) {
  look();  // We look now, because a `start` or a `powercut` would hide a crash.
  try {
    play(line);
    return true;
  } catch (const Refused& refusal) {
    comment(fmt::format("Refused: {}: {}", line, refusal.what()));
    ++record_.refused;
    return false;
  }
}

void ChaosRun::comment(const std::string& text) {
  context_.console.emit({context_.console.styled(Style::kFaint, as_comment(text)),
                         Json::object({{"comment", text}})});
}

void ChaosRun::look() {
  for (std::string& crash : crash_detector_->look()) {
    comment(crash);
    record_.findings.push_back({"crash", std::move(crash)});
  }
  for (const std::string& refusal : crash_detector_->take_refusals()) comment(printable(refusal));
}

std::vector<LossRisk> ChaosRun::risks() const {
  std::vector<LossRisk> all = lost_disks_;
  for (const JournalEntry& entry : crash_detector_->unclean_elections()) {
    if (!allows_unclean_) break;  // An unclean election that nobody allowed does not excuse a loss.
    all.push_back({LossRisk::Kind::kUncleanElection, entry.time,
                   entry.event.partition.value_or(TopicPartition{}),
                   entry.event.what.as<event::LeaderElected>().value().change.leader});
  }
  for (LossRisk& each : all)
    each.led_from = crash_detector_->led_from(each.partition, each.broker, each.time);
  return all;
}

}  // namespace brokerlab::lab
