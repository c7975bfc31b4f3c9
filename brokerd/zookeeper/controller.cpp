#include "brokerd/zookeeper/controller.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "brokerd/controller/leader_balance.h"
#include "brokerd/controller/leader_change.h"
#include "brokerd/controller/topic_lifecycle.h"
#include "brokerd/zookeeper/failover.h"

namespace brokerlab::zookeeper {
namespace {

constexpr std::chrono::seconds kFirstBalanceCheck{5};
constexpr const char* kUncleanKey = "unclean.leader.election.enable";

// A new replica that is first in the list counts only once it could lead.
bool counts_as_imbalance(const PartitionImage& partition) {
  const BrokerId preferred = partition.replicas().front();
  return contains(partition.assignment.adding, preferred)
             ? contains(partition.state->isr, preferred)
             : partition.leader() != preferred;
}

}  // namespace

Controller::Controller(BrokerContext& broker, Term term, StepDown step_down)
    : broker_(broker),
      step_down_(std::move(step_down)),
      store_(broker.platform, image_, term.epoch_node_version),
      announcer_(broker, cluster_, deletions_,
                 [this](const std::string& topic, BrokerId replica, EventId cause) {
                   enqueue(task_for(cause, [this, topic, replica](Decision& decision) {
                     deletions_.confirm(decision, topic, replica);
                   }));
                 }),
      unclean_by_default_(broker.settings.flag(kUncleanKey)),
      next_task_(broker.platform.clock),
      balance_check_(broker.platform.clock) {
  image_.replay({ControllerRecord{broker.id, term.epoch}});
  enqueue({[this, term] { recover(term.election); }});
  refresh(Subject::kReachability);
  schedule_balance_check(kFirstBalanceCheck);
}

Controller::~Controller() {
  for (const Task& task : tasks_) {
    if (task.done) task.done(false);
  }
}

void Controller::submit(EventId cause, ControllerRule rule, Done done) {
  enqueue(task_for(cause, std::move(rule), std::move(done)));
  tasks_.back().is_request = true;
  const auto waiting = std::next(tasks_.begin());
  if (std::ranges::count(waiting, tasks_.end(), true, &Task::is_request) <= kRequestsWaitingMax)
    return;
  const auto oldest = std::ranges::find(waiting, tasks_.end(), true, &Task::is_request);
  const Done turn_away = std::move(oldest->done);
  tasks_.erase(oldest);
  turn_away(false);
}

void Controller::on_watch(const shm::Notification& notification) {
  const Subject subject = store_.on_watch(notification);
  if (subject != Subject::kOther) refresh(subject);
  // With more or fewer brokers, the same reports may now be a majority, or no longer be one.
  if (subject == Subject::kBrokers && broker_.settings.flag("lab.reachability.check")) {
    refresh(Subject::kReachability);
  }
}

// The change may have allowed unclean elections. Kafka tries them only after a change to a topic
// that has the setting itself, and when the brokers' default changes to true.
void Controller::on_settings_changed(EventId cause, const std::optional<std::string>& topic) {
  Settings& settings = broker_.settings;
  const bool was_default = std::exchange(unclean_by_default_, settings.flag(kUncleanKey));
  const bool allowed = topic ? settings.topic_overrides(*topic).contains(kUncleanKey) &&
                                   settings.topic(*topic).unclean_election
                             : unclean_by_default_ && !was_default;
  if (!allowed) return;
  enqueue(task_for(cause, [topic](Decision& decision) { elect_for_leaderless(decision, topic); }));
}

Controller::Task Controller::task_for(EventId cause, ControllerRule rule, Done done) {
  return {[this, cause, rule = std::move(rule)] { carry_out(cause, rule); }, std::move(done)};
}

void Controller::enqueue(Task task) {
  tasks_.push_back(std::move(task));
  if (tasks_.size() == 1) start_next_task();
}

void Controller::start_next_task() {
  next_task_.start(Duration::zero(), [this] { std::exchange(tasks_.front().start, nullptr)(); });
}

void Controller::finish_task() {
  assert(!decision_ && !tasks_.empty());
  const Done done = std::move(tasks_.front().done);
  tasks_.pop_front();
  if (!tasks_.empty()) start_next_task();
  if (done) done(true);
}

void Controller::carry_out(EventId cause, const ControllerRule& rule, std::function<void()> then) {
  assert(!decision_ && !tasks_.empty());
  rule(decision_.emplace(image_, cluster_, broker_.settings, cause));
  depose_unreachable(*decision_);
  cluster_.assert_invariants();
  store_.write(*decision_, [this, then = std::move(then)](shm::Code code) {
    if (code != shm::Code::kOk) {
      return step_down(decision_->cause,
                       fmt::format("the registry refused its write ({})", name_of(code)));
    }
    journal(*decision_);
    announcer_.announce(*decision_);
    decision_.reset();
    then();
  });
}

void Controller::carry_out(EventId cause, const ControllerRule& rule) {
  carry_out(cause, rule, [this] { finish_task(); });
}

void Controller::step_down(EventId cause, const std::string& reason) {
  const StepDown destroy_this = std::move(step_down_);
  destroy_this(cause, reason);
}

void Controller::journal(Decision& decision) {
  for (Event& event : decision.events) {
    const std::optional<TopicPartition> partition = event.partition;
    const EventId id = broker_.platform.journal.record(std::move(event));
    if (partition) announcer_.set_cause(*partition, id);
  }
  broker_.metrics.unclean_elections += decision.unclean_elections;
}

// Recovery reads the znodes as records, and applies them as the running controller applies its own.
void Controller::recover(EventId cause) {
  store_.read_brokers([this, cause](const ControllerStore::Registrations& registered) {
    for (const auto& [id, registration] : registered) {
      image_.replay({RegisterBrokerRecord{registration.broker}});
    }
    store_.read_new_topics([this, cause](const ControllerStore::NewTopics& topics) {
      add_topics(topics);
      store_.read_remainder([this, cause](const MetadataRecords& records, bool host_crashed) {
        image_.replay(records);
        carry_out(cause, [&](Decision& decision) { take_over(decision, host_crashed); });
      });
    });
  });
}

void Controller::add_topics(const ControllerStore::NewTopics& topics) {
  for (const auto& [name, topic] : topics) {
    image_.replay(topic.records);
    for (const PartitionImage& partition : image_.topics.at(name).partitions) {
      announcer_.set_cause(partition.id, topic.cause);
    }
  }
}

// A watch says only that something has changed. The task reads the znodes as they are when it runs.
void Controller::refresh(Subject subject) {
  if (!to_refresh_.insert(subject).second) return;
  enqueue({[this, subject] {
    to_refresh_.erase(subject);
    if (subject == Subject::kBrokers) {
      store_.read_brokers(std::bind_front(&Controller::refresh_brokers, this));
    } else if (subject == Subject::kTopics) {
      store_.read_new_topics(std::bind_front(&Controller::refresh_topics, this));
    } else if (subject == Subject::kDeletions) {
      store_.read_deletions(broker_.settings.flag("delete.topic.enable"),
                            [this](const std::set<std::string>& topics, EventId cause) {
                              carry_out(cause, [&](Decision& next) { hide_topics(next, topics); });
                            });
    } else {
      store_.read_reachability(std::bind_front(&Controller::refresh_reachability, this));
    }
  }});
}

// As in Kafka, new brokers are handled first and dead brokers last. A broker that has left and
// returned since the last read has a new broker epoch. It is handled between those two groups, as a
// death that is followed by a start.
void Controller::refresh_brokers(const ControllerStore::Registrations& registered) {
  Journal& journal = broker_.platform.journal;
  const auto again = [this, registered] { refresh_brokers(registered); };
  EventId cause = EventId::kNone;

  std::vector<BrokerInfo> started;
  for (const auto& [id, registration] : registered) {
    if (image_.brokers.contains(id)) continue;
    started.push_back(registration.broker);
    cause = journal.record(
        {.what = event::BrokerJoined{},
         .cause = registration.cause,
         .broker = id,
         .text = fmt::format("The controller's watch fires: broker {} has registered.", id)});
  }
  if (!started.empty()) {
    return carry_out(
        cause, [&](Decision& next) { on_brokers_started(next, started); }, again);
  }

  BrokerList returned;
  BrokerList dead;
  for (const auto& [id, known] : image_.brokers) {
    if (registered.contains(id) && registered.at(id).broker.epoch == known.epoch) continue;
    (registered.contains(id) ? returned : dead).push_back(id);
  }
  const BrokerList& failed = returned.empty() ? dead : returned;
  for (const BrokerId id : failed) {
    cause = journal.record(
        {.what = event::BrokerLeft{},
         .cause = store_.cause_of_departure(id),
         .broker = id,
         .text = fmt::format("The controller's watch fires: broker {}'s node is gone.", id)});
  }
  if (failed.empty()) return finish_task();
  carry_out(
      cause, [&](Decision& next) { on_brokers_failed(next, failed); }, again);
}

void Controller::refresh_topics(const ControllerStore::NewTopics& topics) {
  add_topics(topics);
  carry_out(EventId::kNone, [&](Decision& decision) {
    for (const auto& [name, topic] : topics) {
      decision.cause = topic.cause;
      for (const PartitionImage& partition : image_.topics.at(name).partitions) {
        elect_leader(decision, partition, false);
      }
    }
  });
}

// The brokers are read again, because a broker's report is deleted together with its session. Such
// a broker must not be counted as an observer that reaches everyone.
void Controller::refresh_reachability(const ReachabilityReports& reports, EventId cause) {
  store_.read_brokers([this, reports, cause](const ControllerStore::Registrations& brokers) {
    BrokerList registered;
    for (const auto& [id, registration] : brokers) registered.push_back(id);
    set_unreachable(judge_unreachable(reports, registered, cluster_.unreachable), registered.size(),
                    cause);
  });
}

void Controller::set_unreachable(std::set<BrokerId> unreachable, std::size_t brokers,
                                 EventId cause) {
  // No leader could send an ISR change to this controller, so it steps down. It stays if every
  // broker is unreachable, because each next controller would then step down too.
  if (unreachable.contains(broker_.id) && unreachable.size() < brokers) {
    return step_down(cause, "its peers cannot reach it (lab.reachability.check, not Kafka)");
  }
  carry_out(cause,
            [&](Decision& decision) { decision.cluster.unreachable = std::move(unreachable); });
}

void Controller::schedule_balance_check(Duration delay) {
  balance_check_.start(delay, [this] {
    const Settings& settings = broker_.settings;
    const auto rebalance = [&settings](Decision& decision) {
      if (!settings.flag("auto.leader.rebalance.enable")) return;
      rebalance_leaders(decision, settings.number("leader.imbalance.per.broker.percentage"));
    };
    enqueue(task_for(EventId::kNone, rebalance, [this, &settings](bool recorded) {
      const std::chrono::seconds interval{
          std::min(settings.number("leader.imbalance.check.interval.seconds"),
                   kForever / std::chrono::seconds{1})};
      if (recorded) schedule_balance_check(interval);
    }));
  });
}

void Controller::add_to_view(BrokerView& view, Metrics& metrics) const {
  view.is_controller = true;
  view.controller_epoch = image_.controller_epoch;
  view.controller_busy = !tasks_.empty();
  view.undelivered = announcer_.undelivered();
  metrics.active_controller = 1;
  metrics.active_brokers = std::ssize(image_.brokers);
  metrics.global_topics = std::ssize(image_.topics);
  metrics.topics_to_delete = std::ssize(image_.hidden_topics);
  metrics.offline_partitions += std::ssize(cluster_.offline);
  metrics.controller_queue = announcer_.requests_waiting();
  metrics.controller_events = std::max<std::int64_t>(std::ssize(tasks_) - 1, 0);
  for (const PartitionImage* partition : image_.partitions()) {
    if (!partition->state) continue;
    ++metrics.global_partitions;
    if (counts_as_imbalance(*partition)) ++metrics.preferred_imbalance;
  }
}

}  // namespace brokerlab::zookeeper
