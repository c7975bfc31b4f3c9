#include "lab/search/seeded/why/judge.h"

#include <fmt/core.h>
#include <algorithm>

#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/group.h"
#include "brokerd/events/quorum.h"
#include "brokerd/events/replica.h"
#include "brokerd/metadata/topic_name.h"
#include "lab/explain/why/findings.h"
#include "lab/explain/why/group.h"
#include "lab/explain/why/report.h"
#include "lab/search/seeded/why/group_checks.h"

namespace brokerlab::sim {
namespace {

namespace claim = lab::claim;

template <class Kind>
const Kind* find_claim(const lab::Claims& claims) {
  const auto found = std::ranges::find_if(
      claims, [](const lab::Claim& each) { return std::holds_alternative<Kind>(each); });
  return found != claims.end() ? &std::get<Kind>(*found) : nullptr;
}

bool says_that_writes_must_fail(const lab::Finding& finding) {
  const auto* const unreachable = find_claim<claim::UnreachableLeader>(finding.headline);

  return find_claim<claim::RefusesAcksAll>(finding.headline) != nullptr ||
         find_claim<claim::AcksAllWaits>(finding.headline) != nullptr ||
         (unreachable != nullptr && unreachable->for_clients);
}

std::int64_t records_called_lost(const lab::Explanation& answer) {
  std::int64_t count = 0;
  for (const lab::Finding& finding : answer) {
    if (const auto* loss = find_claim<claim::Lost>(finding.headline)) count += loss->range.count;
    if (const auto* more = find_claim<claim::MoreLost>(finding.headline)) count += more->records;
  }
  return count;
}

bool admits_ignorance(const lab::Explanation& answer) {
  return std::ranges::any_of(answer, [](const lab::Finding& finding) {
    return find_claim<claim::RecordsUnknown>(finding.headline) != nullptr;
  });
}

}  // namespace

void Judge::note_step() {
  Simulation& simulation = run_.simulation();
  const auto& entries = simulation.world.journal.entries();
  for (std::size_t i = raw(noted_to_); i < entries.size(); ++i) {
    if (entries[i].actor == "ctl") lifted_at_[entries[i].id] = Instant::max();
  }
  noted_to_ = simulation.world.journal.latest();
  const shm::FaultTable& faults = simulation.world.faults;
  for (auto& [id, lifted_at] : lifted_at_) {
    if (lifted_at != Instant::max()) continue;
    const JournalEntry& action = entries[raw(id) - 1];
    const Host* const host = simulation.cluster.host(lab::subject_of(action));
    const bool lasts =
        std::ranges::count(faults.faults, id, &shm::Fault::cause) > 0 ||
        (faults.outage && faults.outage_cause == id) ||
        (action.event.what.is<event::Kill, event::Powercut>() && host == nullptr) ||
        (action.event.what.is<event::Pause>() && host != nullptr && host->loop.is_paused());
    if (!lasts) lifted_at = simulation.clock().now();
  }
}

bool Judge::was_in_force(EventId action, Instant since) const {
  return lifted_at_.at(action) >= since;
}

void Judge::fail(const char* invariant, const std::string& text,
                 const lab::Explanation& findings) const {
  throw WrongAnswer(invariant, text + '\n' + words_of(findings));
}

std::string Judge::words_of(const lab::Explanation& findings) const {
  return lab::report_explanation(run_.context().console, run_.simulation().snapshot(), "", findings)
      .text;
}

// An action must be the recorded cause of another event in the chain, or have been in force when
// something happened that can have no recorded cause.
void Judge::check_actions(const lab::Finding& finding) const {
  const lab::TimeUnits units = run_.context().units();
  const bool is_kraft = run_.simulation().cluster.mode() == ClusterMode::kKraft;
  const auto* const loss = find_claim<claim::Lost>(finding.headline);
  const std::optional<Instant> commit = first_lost_commit(finding);
  for (const auto& [id, action] : finding.chain) {
    if (action->actor != "ctl" || was_in_force(id, Instant::max())) continue;
    const bool has_effect =
        std::ranges::any_of(finding.chain, [&, id = id, action = action](const auto& later) {
          const JournalEntry& effect = *later.second;
          const bool is_timeout =
              effect.event.what
                  .is<event::IsrShrinkProposed, event::SessionExpired, event::ReachabilityReported,
                      event::MemberExpired, event::StartRefused, event::PreVoteStarted,
                      event::ControllerResigned>();
          // In KRaft mode, the end of a process and the loss of its disk decide how the next
          // registers, and how it votes.
          const bool is_next_process =
              is_kraft && effect.id > id && lab::subject_of(effect) == lab::subject_of(*action) &&
              action->event.what.is<event::Kill, event::Powercut, event::Wipe, event::Swap>() &&
              effect.event.what
                  .is<event::BrokerStarting, event::VoteGranted, event::ControllerElected>();
          // A broker tries to register for ten sessions.
          const Duration timer = is_kraft && effect.event.what.is<event::StartRefused>()
                                     ? 10 * units.session
                                     : 2 * std::max(units.lag, units.session);
          return effect.event.cause == id || is_next_process ||
                 (is_timeout && effect.id > id && was_in_force(id, effect.time - timer));
        });
    const bool met_the_write =
        (loss != nullptr && was_in_force(id, loss->range.first_written)) ||
        find_claim<claim::Duplicated>(finding.headline) != nullptr ||
        (commit && (was_in_force(id, *commit) ||
                    action->event.what.is<event::Wipe, event::Swap, event::Powercut>()));
    const bool is_swap = find_claim<claim::FolderSwapped>(finding.reasons) != nullptr;
    const bool is_warning =
        action->event.what.is<event::Wipe, event::Powercut>() &&
        std::ranges::any_of(finding.reasons, lab::kraft_claim_in<claim::ErasedSinceItLed>);
    if (!has_effect && !met_the_write && !is_swap && !is_warning)
      fail("why-blame",
           fmt::format("This action led to nothing in the chain: {}", action->event.text),
           {finding});
  }
}

void Judge::check_loss_keeps_its_cause(const lab::Finding& finding) {
  const auto* const loss = find_claim<claim::Lost>(finding.headline);
  if (loss == nullptr || !loss->range.from) return;
  const Uuid topic = run_.simulation().snapshot().topic(loss->partition.topic).id;
  std::set<EventId> terms;
  for (const auto& [id, entry] : finding.chain) {
    if (entry->event.what.is<event::BecameLeader>()) terms.insert(id);
  }
  for (const lab::RecordId& record : loss->range.records) {
    const auto earlier = terms_of_losses_.find({topic, record});
    if (earlier != terms_of_losses_.end() && !std::ranges::includes(terms, earlier->second))
      fail("why-blame", "This loss was put down to another leader before.", {finding});
  }
  terms_of_losses_[{topic, loss->range.records.back()}] = terms;
}

void Judge::check_answer(const Truth& truth, const std::string& subject,
                         const lab::Explanation& answer, Diagnoses& diagnoses) {
  for (const lab::Finding& finding : answer) {
    ++findings_checked_;
    for (const lab::Claims* claims : {&finding.headline, &finding.reasons, &finding.origins}) {
      for (const lab::Claim& each : *claims) {
        if (holds(truth, each)) continue;
        fail(claims == &finding.origins ? "why-origin" : "why-true",
             fmt::format("`why {}` says: {}", subject,
                         lab::sentences_of({each}, run_.simulation().snapshot())),
             {finding});
      }
    }
    check_actions(finding);
    check_loss_keeps_its_cause(finding);
    // The last claim of a headline tells of the trouble. A silent broker's own, and a group's, is
    // told by its first.
    const bool is_of_broker = finding.about == "down" || finding.about == "paused" ||
                              finding.about == "silent" || finding.about == "registering";
    const bool is_of_group = std::holds_alternative<claim::OfGroup>(finding.headline.front());
    auto trouble = trouble_in(is_of_broker || is_of_group ? finding.headline.front()
                                                          : finding.headline.back());
    // An outage silences every broker, so its sentence names none.
    if (is_of_broker && !trouble)
      trouble = {.kind = Trouble::Kind::kSilent, .broker = BrokerId{std::stoi(subject)}};
    // A client cannot write to the topic of offsets, so nothing could test such a finding.
    if (!trouble ||
        (trouble->kind == Trouble::Kind::kWriteFails && trouble->partition.topic == kOffsetsTopic))
      continue;
    const bool is_final = trouble->kind == Trouble::Kind::kLost ||
                          trouble->kind == Trouble::Kind::kDuplicated ||
                          trouble->kind == Trouble::Kind::kCommitsLost;
    if (finding.remedy.is_final != is_final || (is_final && !finding.remedy.commands.empty()))
      fail("why-remedy", "Only a loss or a duplicate is final.", {finding});
    Diagnosis& diagnosis = diagnoses[*trouble];
    for (const auto& [id, entry] : finding.chain) {
      if (entry->actor == "ctl") diagnosis.actions.insert(id);
    }
    diagnosis.commands.insert(diagnosis.commands.end(), finding.remedy.commands.begin(),
                              finding.remedy.commands.end());
    if (const auto* loss = find_claim<claim::Lost>(finding.headline))
      diagnosis.records.push_back(loss->range.records.at(0));
    diagnosis.is_curable = diagnosis.is_curable && !is_final && !finding.remedy.needs_hand;
    if (finding.about.ends_with("-refused")) diagnosis.refusals.insert(finding.about);
    diagnosis.is_certain =
        diagnosis.is_certain ||
        (is_of_group ? says_that_group_must_stop(answer) : says_that_writes_must_fail(finding));
    diagnosis.text += words_of({finding}) + '\n';
  }
}

// The checker knows of no true metadata after such a loss, so only this one finding is judged.
void Judge::check_lost_metadata() {
  Simulation& simulation = run_.simulation();
  const lab::Evidence evidence(run_.context(), {});
  note_step();
  lab::Explanation answer;
  lab::explain_lost_metadata(evidence, answer);
  Diagnoses none;
  check_answer(Truth(simulation), "controller", answer, none);
  const bool has_exited = std::ranges::any_of(simulation.cluster.ids(), [&](BrokerId id) {
    return simulation.cluster.machine(id).failure.find("Committed metadata has been lost") !=
           std::string::npos;
  });
  if (has_exited && answer.empty())
    fail("why-complete", "No finding tells of lost metadata.", answer);
}

std::optional<Diagnoses> Judge::ask() {
  using enum Trouble::Kind;
  Simulation& simulation = run_.simulation();
  if (simulation.checker.has_lost_metadata()) {
    check_lost_metadata();
    return std::nullopt;
  }
  std::vector<std::string> topics;
  for (const auto& [name, topic] : simulation.snapshot().topics) {
    if (name != kOffsetsTopic) topics.push_back(name);
  }
  const EventId latest = simulation.world.journal.latest();
  const lab::Evidence evidence(run_.context(), topics);
  // No time passes between the two, so here their order does not matter.
  const lab::GroupEvidence group(run_.context(), kJudgedGroup);
  note_step();
  if (simulation.world.journal.latest() != latest) return std::nullopt;

  Truth truth(simulation);
  for (const auto& [topic, audit] : evidence.audits)
    truth.audited_at = std::min(truth.audited_at, audit.time);
  Diagnoses diagnoses;
  std::set<TopicPartition> unknown;
  for (const PartitionImage* partition : truth.image.partitions()) {
    lab::Explanation answer = lab::explain_partition(evidence, partition->id);

    check_answer(truth, to_string(partition->id), answer, diagnoses);
    if (admits_ignorance(answer)) {
      unknown.insert(partition->id);
    } else if (partition->id.topic != kOffsetsTopic &&
               records_called_lost(answer) < truth.lost(partition->id)) {
      fail("why-complete",
           fmt::format("{} has lost {} records.", to_string(partition->id),
                       truth.lost(partition->id)),
           answer);
    }
    if (truth.leader(partition->id) == nullptr) continue;
    // A replica that still had lost records may have been elected. If they are lost again, that has
    // another cause.
    std::erase_if(terms_of_losses_, [&](const auto& entry) {
      return truth.copies(partition->leader(), partition->id).contains(entry.first.second);
    });
  }
  for (const auto& [name, topic] : truth.image.hidden_topics)
    check_answer(truth, name, lab::explain_topic(evidence, name), diagnoses);
  for (const std::string& name : topics) {
    const lab::Explanation answer = lab::explain_topic(evidence, name);
    if (answer.size() == 1 && answer[0].about == "healthy")
      check_answer(truth, name, answer, diagnoses);
  }
  for (const lab::BrokerStatus* const node : evidence.cluster.nodes()) {
    Diagnoses own;
    check_answer(truth, std::to_string(raw(node->id)), lab::explain_broker(evidence, *node), own);
    diagnoses.merge(own);
  }
  lab::Explanation of_cluster;
  lab::explain_cluster(evidence, of_cluster);
  check_answer(truth, "controller", of_cluster, diagnoses);
  check_answer(truth, std::string("group:") + kJudgedGroup, lab::explain_group(evidence, group),
               diagnoses);
  for (const Trouble& trouble : truth.troubles()) {
    const bool needs_reading =
        trouble.kind == kLost || trouble.kind == kDuplicated || trouble.kind == kUnreadable;
    if (diagnoses.contains(trouble) || (needs_reading && unknown.contains(trouble.partition)))
      continue;
    fail("why-complete", "No finding tells of " + to_string(trouble) + '.',
         truth.image.find(trouble.partition) != nullptr
             ? lab::explain_partition(evidence, trouble.partition)
             : lab::explain_group(evidence, group));
  }
  return diagnoses;
}

}  // namespace brokerlab::sim
