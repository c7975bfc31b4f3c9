#include "lab/backends/sim/play/model_load.h"

#include <algorithm>

#include "lab/cluster/workload.h"

namespace brokerlab::sim {

ModelLoad::ModelLoad(Cluster& cluster, InvariantChecker& checker, const std::string& ledger_folder,
                     const lab::LoadPlan& plan)
    : plan_(plan),
      first_number_(lab::next_value_number(ledger_folder)),
      ledger_(ledger_folder,
              {lab::Tool::kLoad, plan.options.acks, plan.options.idempotent, first_number_,
               plan.event, plan.options.group, plan.options.transactional_id}),
      run_(cluster, checker, ledger_, plan.options),
      // A write must not fail because the teacher froze the clock to talk.
      producer_(run_, plan.write_timeout, ModelProducer::TimeoutClock::kLab),
      reader_(run_, lab::all_partitions(plan.topic), [](std::int32_t, const Record&) {}),
      pace_(run_.host().loop) {
  if (!plan.options.transactional_id.empty()) transactions_.emplace(run_, producer_);
  pace_.repeat(Duration(std::chrono::seconds(1)) / plan.rate, [this] {
    // The rate is by the lab's clock, and this timer is not.
    due_ += run_.cluster.world().scheduler.lab_rate();
    write_what_is_due();
  });
  write_what_is_due();
}

lab::NewRecord ModelLoad::next_record() {
  const std::int64_t index = sent_++;
  return {.partition = std::int32_t(index % std::ssize(plan_.topic.partitions)),
          .value = std::to_string(first_number_ + index)};
}

void ModelLoad::write_what_is_due() {
  if (!transactions_) {
    for (; due_ >= 1; --due_) producer_.write({next_record()});
    return;
  }
  // After a stall it does not send all the writes that it has missed.
  due_ = std::min(due_, double(plan_.rate));
  if (!transactions_->is_ready() || due_ < 1) return;
  std::vector<lab::NewRecord> records;
  for (; due_ >= 1; --due_) records.push_back(next_record());
  transactions_->write(std::move(records));
}

lab::LoadReport ModelLoad::report() const {
  const lab::WriteCounts total = lab::total_of(producer_.writes());
  return {plan_.options.topic,
          plan_.rate,
          plan_.options.acks,
          total.sent,
          total.acked,
          total.failed,
          reader_.records_read(),
          producer_.recent_wait() / std::chrono::microseconds(1)};
}

bool ModelLoad::has_met_brokers() const {
  return lab::total_of(producer_.writes()).acked >= plan_.first_acks() &&
         (plan_.options.group.empty() || reader_.records_read() > 0);
}

bool ModelLoad::has_drained() const {
  return producer_.pending() == 0 && !(transactions_ && transactions_->is_open()) &&
         std::ranges::all_of(producer_.writes(), [&](const auto& entry) {
           return reader_.position(entry.first) > entry.second.last_offset;
         });
}

}  // namespace brokerlab::sim
