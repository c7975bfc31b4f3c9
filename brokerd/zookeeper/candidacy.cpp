#include "brokerd/zookeeper/candidacy.h"

#include <fmt/core.h>

#include <cassert>

#include "brokerd/zookeeper/znodes.h"

namespace brokerlab::zookeeper {

void Candidacy::enter(EventId cause) {
  entered_ = true;
  read_controller(cause);
}

void Candidacy::withdraw(EventId cause, std::string_view reason) {
  entered_ = false;
  pause_.cancel();
  lifetime_.renew();
  resign(cause, reason);
}

void Candidacy::on_watch(const shm::Notification& notification) {
  if (entered_ && notification.path == znode::kController) read_controller(notification.cause);
  if (controller_) controller_->on_watch(notification);
}

void Candidacy::read_controller(EventId cause) {
  const auto on_read = [this, cause](const Readings& nodes) {
    if (znode::parse_controller(nodes[0].data) == broker_.id) return;
    resign(cause, "/controller no longer names it");
    if (!nodes[0].exists) try_to_win(nodes[1], cause);
  };
  broker_.platform.registry.read(
      {{znode::kController, Read::What::kData, true}, {znode::kControllerEpoch}},
      lifetime_.guard(on_read));
}

void Candidacy::try_to_win(const Reading& epoch_node, EventId cause) {
  const auto epoch =
      after(znode::parse_controller_epoch(epoch_node.data).value_or(ControllerEpoch{0}));
  const std::int64_t time = broker_.platform.clock.unix_time_ms();
  std::vector ops{create_ephemeral(znode::kController, znode::encode_controller(broker_.id, time))};
  if (!epoch_node.exists) ops.push_back(create_node(znode::kControllerEpoch, "0"));
  ops.push_back(
      set_node(znode::kControllerEpoch, std::to_string(raw(epoch)), epoch_node.stat.version));
  // A broker that loses has nothing to do, because its watch on /controller is already set.
  const auto on_outcome = [this, epoch, cause](const shm::Outcome& outcome) {
    if (outcome.code == shm::Code::kOk)
      become_controller({epoch, outcome.results.back().stat.version}, cause);
  };
  broker_.platform.registry.write(std::move(ops), cause, lifetime_.guard(on_outcome));
}

void Candidacy::become_controller(Controller::Term term, EventId cause) {
  assert(entered_);
  term.election = broker_.platform.journal.record(
      {.what = event::ControllerElected{term.epoch},
       .cause = cause,
       .text =
           fmt::format("Broker {} was the first to create /controller, and is the controller in "
                       "epoch {}.",
                       broker_.id, term.epoch)});
  controller_ = std::make_unique<Controller>(
      broker_, term, std::bind_front(&Candidacy::step_down, this, term.epoch_node_version));
}

// It deletes /controller unless it has been replaced already. Otherwise that znode would stay, and
// no broker would act as the controller. Then it pauses, so that another broker wins the election.
void Candidacy::step_down(std::int32_t epoch_node_version, EventId cause,
                          const std::string& reason) {
  withdraw(cause, reason);
  broker_.platform.registry.write(
      {check_version(znode::kControllerEpoch, epoch_node_version), delete_node(znode::kController)},
      cause, [](const shm::Outcome& /*outcome*/) {});
  pause_.start(broker_.settings.milliseconds("zookeeper.session.timeout.ms") / 2,
               [this, cause] { enter(cause); });
}

void Candidacy::resign(EventId cause, std::string_view reason) {
  if (!controller_) return;
  broker_.platform.journal.record(
      {.what = event::ControllerResigned{controller_->epoch()},
       .cause = cause,
       .text = fmt::format("Broker {} resigns as the controller of epoch {}: {}.", broker_.id,
                           controller_->epoch(), reason)});
  controller_.reset();
}

}  // namespace brokerlab::zookeeper
