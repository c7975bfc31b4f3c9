#include "brokerd/kraft/describe_routes.h"

#include "brokerd/api/configs.h"
#include "brokerd/api/describe_cluster.h"
#include "brokerd/kraft/metadata/settings_under.h"

namespace brokerlab::kraft {
namespace {

void describe_controllers(const raft::RaftClient& raft,
                          api::Call<wire::DescribeClusterRequest>& call) {
  if (call.request.endpoint_type != wire::kControllerEndpoints) {
    return call.reply(
        api::refuse_endpoint_type(call.request, call.version(),
                                  "This is a controller's port. Use --bootstrap-controller, or "
                                  "give the address of a broker."));
  }
  call.response = {.endpoint_type = wire::kControllerEndpoints,
                   .cluster_id = raft.options().cluster_id,
                   .controller = raft.leader()};
  for (const auto& [id, endpoint] : raft.options().voters)
    call.response.brokers.push_back({id, endpoint.host, endpoint.port});
  if (call.request.include_cluster_operations)
    call.response.authorized_operations = api::kAllClusterOperations;
  call.reply();
}

void describe_controller_configs(const ControllerContext& controller, const MetadataImage& image,
                                 api::Call<wire::DescribeConfigsRequest>& call) {
  Settings settings = controller.settings;
  settings.set_dynamic(settings_under(image.broker_settings, controller.id),
                       settings_under(image.broker_settings, kNoBroker));
  for (const auto& [topic, overrides] : image.topic_settings)
    settings.set_topic_overrides(topic, overrides);
  api::describe_configs(
      controller.id, settings, [&](const std::string& name) { return image.topics.contains(name); },
      call);
}

}  // namespace

void describe_features(const MetadataLoader& loader, wire::ApiVersionsResponse& response) {
  response.supported_features = supported_features();
  if (loader.image().features().empty()) return;
  response.finalized_features_epoch = loader.end() + -1;
  response.finalized_features.emplace();
  for (const auto& [name, level] : loader.image().features())
    response.finalized_features->push_back({name, level, level});
}

std::vector<api::BoundRoute> controller_describe_routes(const ControllerContext& controller,
                                                        const raft::RaftClient& raft,
                                                        const MetadataLoader& loader) {
  Tap& tap = controller.platform.tap;
  return {api::bound_route<wire::DescribeClusterRequest>(
              tap, [&raft](auto call) { describe_controllers(raft, *call); }),
          api::bound_route<wire::DescribeConfigsRequest>(tap, [&controller, &loader](auto call) {
            describe_controller_configs(controller, loader.image().metadata(), *call);
          })};
}

}  // namespace brokerlab::kraft
