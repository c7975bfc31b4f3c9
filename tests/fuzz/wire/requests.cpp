// Requests, from the bytes on a socket to their handlers in a running broker.
#include "brokerd/wire/api_versions.h"
#include "brokerd/wire/configs.h"
#include "brokerd/wire/create_topics.h"
#include "brokerd/wire/fetch.h"
#include "brokerd/wire/fetch_snapshot.h"
#include "brokerd/wire/find_coordinator.h"
#include "brokerd/wire/frame_splitter.h"
#include "brokerd/wire/group_admin.h"
#include "brokerd/wire/group_offsets.h"
#include "brokerd/wire/list_offsets.h"
#include "brokerd/wire/produce.h"
#include "tests/fuzz/target.h"
#include "tests/fuzz/wire/messages.h"
#include "tests/fuzz/wire/stage.h"

namespace brokerlab::fuzz {
namespace {

constexpr std::size_t kRequestsMax = 10;

void try_splitter(std::string_view stream) {
  wire::FrameSplitter splitter(1000);
  for (std::string_view unsent = stream; !unsent.empty() && !splitter.bad_size();) {
    const std::span<char> space = splitter.space();
    const std::size_t size = unsent.copy(space.data(), std::min<std::size_t>(space.size(), 50));
    splitter.received(size);
    unsent.remove_prefix(size);
    while (const auto frame = splitter.next()) {
      require(stream.substr(4).starts_with(frame->view()), "a frame is the bytes that were sent");
      stream.remove_prefix(4 + frame->size());
    }
  }
}

template <ClusterMode kMode>
void run_requests(std::string_view input) {
  try_splitter(input);
  std::vector<std::string> parts = split_parts(input);
  parts.resize(std::min(parts.size(), kRequestsMax));
  std::optional<Stage> stage;  // It costs far more than the codec, so it waits for a sound request.
  for (const std::string& part : parts) {
    const Bytes frame = Bytes::copy_of(part);
    wire::Reader reader(frame, 0, false);
    const wire::RequestHeader header = wire::read_request_header(reader);
    const Messages* known = reader.ok() ? find_messages(header.key, header.version) : nullptr;
    const bool flexible = known != nullptr && header.version >= known->api.version_flexible;
    const bool is_sound =
        known != nullptr &&
        known->request.read(wire::request_reader(known->api, header.version, reader.rest()).rest(),
                            header.version, flexible);
    if (is_sound && !stage) stage.emplace(kMode == ClusterMode::kKraft ? 2 : 1, nullptr, kMode);
    if (!stage) continue;
    std::optional<Bytes> reply;
    // What a controller does not serve goes to the broker, and so does a Fetch of another topic.
    if (kMode == ClusterMode::kKraft) reply = stage->send(frame.view(), Stage::kControllerPort);
    if (!reply || header.key == wire::ApiKey::kFetch) reply = stage->send(frame.view());
    if (!reply || known == nullptr) continue;
    require(is_sound, "a malformed request gets no reply");
    require(
        wire::correlation_id_of(*reply) == header.correlation_id &&
            known->response.read(wire::response_reader(known->api, header.version, *reply).rest(),
                                 header.version, flexible),
        "the reply can be read");
  }
  if (!stage) return;
  stage->wait(Milliseconds{200});
  const auto versions = stage->ask(wire::ApiVersionsRequest{"fuzz", "1"});
  // Raft believes what other nodes say, so their requests can rightly make a node stop.
  require(versions || kMode == ClusterMode::kKraft, "the broker still answers");
  for (const auto& api : versions.value_or(wire::ApiVersionsResponse{}).apis)
    require(find_messages(api.key, api.version_max) != nullptr, "messages.cpp lists every API");
  stage->require_sound_logs();
}

// The stage is the same each time, so the member id that this group was given holds again.
std::vector<std::string> life_of_a_group() {
  Stage stage(1);
  std::vector<std::string> frames;
  const auto ask = [&](const auto& request) {
    frames.push_back(Stage::frame_of(request));
    return stage.ask(request).value();
  };
  wire::JoinGroupRequest join{.group = "t",
                              .session_timeout_ms = 150,
                              .rebalance_timeout_ms = 50,
                              .protocol_type = "consumer",
                              .protocols = {{"t", Bytes::copy_of("")}}};
  ask(wire::FindCoordinatorRequest{"t"});
  while (join.member_id.empty() && frames.size() < kRequestsMax)
    join.member_id = ask(join).member_id;
  const wire::MemberClaim member{ask(join).generation, join.member_id};
  ask(wire::SyncGroupRequest{.group = "t",
                             .member = member,
                             .protocol_type = "consumer",
                             .protocol = "t",
                             .shares = {{member.id, {}}}});
  const auto committed = ask(wire::OffsetCommitRequest{
      .group = "t", .member = member, .topics = {{"t", {{0, Offset{1}}}}}});
  require(committed.topics.at(0).partitions.at(0).error == Error::kNone, "the sample group forms");
  return frames;
}

Seeds request_seeds() {
  const auto produce = [](std::int64_t producer) {
    return Stage::frame_of(wire::ProduceRequest{
        .timeout_ms = 50, .topics = {{"t", {{0, sample_batch(0, producer)}}}}});
  };
  const std::string written = join_parts({produce(-1), produce(1), produce(2)});
  const std::string joined = join_parts(life_of_a_group());
  Seeds seeds{
      written + Stage::frame_of(wire::FetchRequest{
                    .topics = {{"t", {{.fetch_offset = Offset{0}, .bytes_max = 1000}}}}}),
      written + Stage::frame_of(wire::ListOffsetsRequest{.topics = {{"t", {{.timestamp = 11}}}}}),
      Stage::frame_of(
          wire::CreateTopicsRequest{.topics = {{"u", 2, 1, {}, {{"segment.ms", "1"}}}}}),
      Stage::frame_of(wire::IncrementalAlterConfigsRequest{
          .resources = {{.name = "t", .configs = {{"cleanup.policy", {}, "compact"}}},
                        {wire::ResourceType::kBroker, "1", {{"min.insync.replicas", {}, "2"}}}}})};
  const Uuid topic = Stage(1).topic_id();
  sim::Dice dice(1);
  for (const Messages& each : all_messages()) {
    const wire::Api& api = each.api;
    for (std::int16_t version = api.version_min; version <= api.version_max; ++version) {
      for (const std::string& before : {std::string(), std::string(), written, joined}) {
        if (!before.empty() && version < api.version_max) continue;
        seeds.push_back(before +
                        wire::request_writer(api, {api.key, version, 1, "c"}).finish_text() +
                        each.request.sample(version, version >= api.version_flexible, dice, topic));
      }
    }
  }
  return seeds;
}

// They begin with what the two nodes really ask each other.
Seeds kraft_request_seeds() {
  Seeds seeds = request_seeds();
  std::set<std::string> asked;
  Stage stage(2, nullptr, ClusterMode::kKraft,
              [&](const Bytes& request) { asked.emplace(request.view()); });
  stage.stop(BrokerId{1});
  stage.wait(Milliseconds{200});
  seeds.insert(seeds.end(), asked.begin(), asked.end());
  for (const std::int32_t epoch : {1, 2}) {
    const wire::FetchSnapshotRequest::Partition piece{.current_leader_epoch = LeaderEpoch{epoch}};
    seeds.push_back(
        Stage::frame_of(wire::FetchSnapshotRequest{.topics = {{wire::kMetadataTopic, {piece}}}}));
  }
  return seeds;
}

const Target kRequests("requests", run_requests<ClusterMode::kZooKeeper>, request_seeds);
const Target kKraftRequests("kraft-requests", run_requests<ClusterMode::kKraft>,
                            kraft_request_seeds);

}  // namespace
}  // namespace brokerlab::fuzz
