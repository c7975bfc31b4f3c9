// Responses: each through the codec, and those that brokers give each other in place of the true
// ones, in a running cluster.
#include "brokerd/wire/produce.h"
#include "brokerd/wire/producer_ids.h"
#include "tests/fuzz/target.h"
#include "tests/fuzz/wire/messages.h"
#include "tests/fuzz/wire/stage.h"

namespace brokerlab::fuzz {
namespace {

using wire::ApiKey;

// In an input it is three bytes and then the body.
struct Forgery {
  ApiKey key;
  std::int16_t version;
  unsigned turn;  // How many true replies of its kind come first.
  Bytes body;
};

std::string forgery_of(ApiKey key, std::int16_t version, unsigned turn, std::string_view body) {
  return with_byte(raw(key), with_byte(version, with_byte(turn, body)));
}

// Brokers ask each other for roles, records, producer ids, an ISR change and a shutdown. KRaft's
// nodes also ask for votes, metadata, a snapshot and a registration.
void play_scene(ClusterMode mode, Stage::Tamperer tamperer) {
  constexpr Milliseconds kPause{30};
  Stage stage(mode == ClusterMode::kKraft ? 3 : 2, std::move(tamperer), mode);
  const auto write = [&] {
    stage.ask(wire::ProduceRequest{.acks = 1, .topics = {{"t", {{0, sample_batch()}}}}});
    stage.wait(kPause);
  };
  stage.ask(wire::InitProducerIdRequest{});
  write();
  write();
  stage.stop(BrokerId{2});
  write();
  if (mode == ClusterMode::kKraft) stage.wait(4 * kPause);  // Its old session must end.
  stage.start(BrokerId{2});
  write();
  if (mode == ClusterMode::kKraft) stage.stop(BrokerId{1});
  stage.wait(2 * kPause);
  stage.require_sound_logs();
}

// Each true reply of the scene, as the forgery that would change nothing.
template <ClusterMode kMode>
const std::vector<Forgery>& true_replies() {
  static const auto kReplies = [] {
    std::vector<Forgery> replies;
    std::map<ApiKey, unsigned> turns;
    play_scene(kMode, [&](const wire::RequestHeader& asked, Bytes reply) {
      const wire::Api& api = find_messages(asked.key, asked.version)->api;
      replies.push_back({asked.key, asked.version, turns[asked.key]++,
                         wire::response_reader(api, asked.version, reply).rest()});
      return reply;
    });
    return replies;
  }();
  return kReplies;
}

template <ClusterMode kMode>
void run_responses(std::string_view input) {
  std::map<std::pair<ApiKey, unsigned>, Bytes> bodies;
  bool is_heard = false;
  for (const std::string& part : split_parts(input)) {
    std::string_view rest = part;
    const Forgery forgery{static_cast<ApiKey>(take_byte(rest)),
                          static_cast<std::int16_t>(take_byte(rest)), take_byte(rest),
                          Bytes::copy_of(rest)};
    const Messages* known = find_messages(forgery.key, forgery.version);
    if (known == nullptr) continue;
    bodies[{forgery.key, forgery.turn}] = forgery.body;
    const bool flexible = forgery.version >= known->api.version_flexible;
    if (!known->response.read(forgery.body, forgery.version, flexible)) continue;
    for (const Forgery& real : true_replies<kMode>()) {
      is_heard = is_heard || std::tie(real.key, real.version, real.turn) ==
                                 std::tie(forgery.key, forgery.version, forgery.turn);
    }
  }
  if (!is_heard) return;
  std::map<ApiKey, unsigned> turns;
  play_scene(kMode, [&](const wire::RequestHeader& asked, const Bytes& reply) {
    const auto body = bodies.find({asked.key, turns[asked.key]++});
    if (body == bodies.end()) return reply;
    const wire::Api& api = find_messages(asked.key, asked.version)->api;
    return Bytes::copy_of(
        wire::response_writer(api, asked).finish_text().append(body->second.view()));
  });
}

template <ClusterMode kMode>
Seeds response_seeds() {
  Seeds seeds;
  for (const Forgery& real : true_replies<kMode>()) {
    seeds.push_back(forgery_of(real.key, real.version, real.turn, real.body.view()));
  }
  // A follower asks for offsets only after it has been told that its own is out of range.
  const wire::FetchResponse refusal{.topics = {{"t", {{0, Error::kOffsetOutOfRange}}}}};
  const std::int16_t fetch_version = wire::FetchRequest::kApi.version_max;
  wire::Writer writer(fetch_version, true);
  writer.field(refusal);
  const std::string out_of_range =
      forgery_of(ApiKey::kFetch, fetch_version, 2, writer.finish_text());

  const Uuid topic = Stage(2).topic_id();
  sim::Dice dice(1);
  for (const Messages& each : all_messages()) {
    const wire::Api& api = each.api;
    for (std::int16_t version = api.version_min; version <= api.version_max; ++version) {
      const auto sample = [&](unsigned turn) {
        return forgery_of(
            api.key, version, turn,
            each.response.sample(version, version >= api.version_flexible, dice, topic));
      };
      seeds.insert(seeds.end(), {sample(0), sample(1)});
      for (int i = 0; i < 8 && api.key == ApiKey::kListOffsets && version == api.version_max; ++i) {
        seeds.push_back(join_parts({out_of_range, sample(i % 2)}));
      }
    }
  }
  return seeds;
}

const Target kResponses("responses", run_responses<ClusterMode::kZooKeeper>,
                        response_seeds<ClusterMode::kZooKeeper>);
const Target kKraftResponses("kraft-responses", run_responses<ClusterMode::kKraft>,
                             response_seeds<ClusterMode::kKraft>);

}  // namespace
}  // namespace brokerlab::fuzz
