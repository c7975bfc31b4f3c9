// Every broker's standing bid to be the controller.
//
// All watch /controller. When it is absent, each tries in one transaction to create it as an
// ephemeral node and to raise /controller_epoch. The first wins; id and load play no part.
#pragma once
#include <memory>

#include "brokerd/controller/controller.h"

namespace brokerlab {

class Candidacy {
 public:
  explicit Candidacy(BrokerContext& broker) : broker_(broker), head_start_(broker.platform.clock) {}

  // To follow each registration.
  void enter(EventId cause);
  // Gives up the office, if held, and stays out until the next enter().
  void withdraw(EventId cause, std::string_view reason);
  void on_watch(const shm::Notification& notification);

  [[nodiscard]] Controller* controller() const { return controller_.get(); }  // If it is this one.

 private:
  void look(EventId cause);
  void stand(const Reading& epoch_node, EventId cause);
  void take_office(Controller::Term term, EventId cause);
  void step_down(std::int32_t epoch_node_version, EventId cause, const std::string& reason);
  void resign(EventId cause, std::string_view reason);

  BrokerContext& broker_;
  bool entered_ = false;
  std::unique_ptr<Controller> controller_;
  Timer head_start_;
  Lifetime lifetime_;
};

}  // namespace brokerlab
