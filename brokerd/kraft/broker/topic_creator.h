// Asks the controller for the topics that clients have only mentioned, and for __consumer_offsets.
// Kafka: AutoTopicCreationManager.
#pragma once
#include <map>
#include <string>

#include "brokerd/kraft/broker/controller_channel.h"
#include "brokerd/wire/create_topics.h"

namespace brokerlab::kraft {

class TopicCreator {
 public:
  TopicCreator(Clock& clock, ControllerChannel& channel) : channel_(channel), timer_(clock) {}

  // Clients ask again and again. So it passes over a topic that it has already asked for, and any
  // topic while kPartitionsMax are waiting. `done` is then never called.
  void create(const TopicPlan& plan, EventId cause, ControlPlane::Answer done);

 private:
  void send();
  void on_response(const wire::CreateTopicsRequest& request,
                   const wire::CreateTopicsResponse& response);

  ControllerChannel& channel_;
  std::map<std::string, ControlPlane::Answer> waiting_;
  wire::CreateTopicsRequest unsent_;  // The topics of one task go in one request.
  Timer timer_;
};

}  // namespace brokerlab::kraft
