// How one broker becomes the controller, and stops being it.
//
// Every broker watches /controller. When that znode is absent, each tries in one transaction to
// create it as an ephemeral node and to raise /controller_epoch. The first one wins. A broker's id
// and its load play no part.
//
//   From                      To           When
//   out                       candidate    It has registered, or its pause after a step-down ends.
//   candidate                 controller   Its transaction succeeds.
//   controller                candidate    /controller no longer names it.
//   controller                out          It steps down, because a write was refused or because
//                                          its peers cannot reach it.
//   candidate or controller   out          Its session has expired, or it is stopping.
#pragma once
#include <memory>

#include "brokerd/zookeeper/controller.h"

namespace brokerlab::zookeeper {

class Candidacy {
 public:
  explicit Candidacy(BrokerContext& broker) : broker_(broker), pause_(broker.platform.clock) {}

  // Call it after each registration.
  void enter(EventId cause);
  // Resigns if this broker is the controller, and stays out until the next enter().
  void withdraw(EventId cause, std::string_view reason);
  void on_watch(const shm::Notification& notification);

  // It is null unless this broker is the controller.
  [[nodiscard]] Controller* controller() const { return controller_.get(); }

 private:
  void read_controller(EventId cause);
  void try_to_win(const Reading& epoch_node, EventId cause);
  void become_controller(Controller::Term term, EventId cause);
  void step_down(std::int32_t epoch_node_version, EventId cause, const std::string& reason);
  void resign(EventId cause, std::string_view reason);

  BrokerContext& broker_;
  bool entered_ = false;
  std::unique_ptr<Controller> controller_;  // It is set only while `entered_` is true.
  Timer pause_;
  Lifetime lifetime_;
};

}  // namespace brokerlab::zookeeper
