// Frames of ZooKeeper's protocol, from two connections, through the gateway into a registry.
#include <array>

#include "brokerd/seam/registry_client.h"
#include "lab/backends/process/gateway/gateway.h"
#include "lab/cluster/files.h"
#include "shm/encoding.h"
#include "tests/fuzz/target.h"

namespace brokerlab::fuzz {
namespace {

using gateway::OpCode;
using gateway::Text;

std::string without_size(const wire::Frame& frame) {
  std::string bytes;
  for (const Bytes& piece : frame) bytes += piece.view();
  return bytes.substr(sizeof(std::int32_t));
}

// The first byte of each part says which connection sends the rest. A connection that has ended is
// replaced by a new one.
void run_zookeeper(std::string_view input) {
  const io::LabFolder lab{fresh_folder()};
  lab::make_folder(lab.shm());
  shm::Controls controls(lab.shm());
  controls.set_frozen(true);
  gateway::Gateway server(lab, controls, {}, std::chrono::seconds(60));
  std::array<gateway::Client, 2> clients;
  for (const std::string& part : split_parts(input)) {
    std::string_view frame = part;
    gateway::Client& client = clients.at(take_byte(frame) % clients.size());
    std::size_t replies = 0;
    if (client.is_done) client = {};
    client.owner.name = "client@test";
    for (gateway::Client& each : clients) each.send = [](const wire::Frame&) {};
    client.send = [&](const wire::Frame&) { ++replies; };
    server.catch_up();
    require(gateway::Gateway::cost_of(client, Bytes::copy_of(frame)) >= 0, "no frame earns time");
    server.take(client, Bytes::copy_of(frame));
    require(replies > 0 || client.is_done, "a frame is answered, or ends its connection");
    client.send = [](const wire::Frame&) {};
  }
  server.delete_empty_containers();
  require(shm::Snapshot::decode(shm::Snapshot::encode(server.tree())) == server.tree(),
          "the tree is sound");
  require(shm::Registry(lab.shm()).tree() == server.tree(), "a broker sees the same tree");
}

template <class... Body>
std::string zookeeper_request(OpCode op, const Body&... body) {
  return without_size(gateway::frame_of(gateway::RequestHeader{1, op}, body...));
}

Seeds zookeeper_seeds() {
  using Mode = gateway::CreateRequest::Mode;
  const Text path{"/a"};
  const std::string hello =
      without_size(gateway::frame_of(gateway::ConnectRequest{.timeout_ms = 6000}, false));
  const std::vector<shm::Op> ops = {create_ephemeral("/a/e", "x"), check_version("/a", 0),
                                    set_node("/a", "y", 0), delete_node("/a/e")};
  const auto create = [&](OpCode op, const char* name, Mode mode) {
    return zookeeper_request(op, gateway::CreateRequest{{name}, {"data"}, {{}}, mode});
  };
  Seeds seeds;
  for (const std::string& request :
       {create(OpCode::kCreateAndStat, "/a/s-", Mode::kEphemeralSequential),
        create(OpCode::kCreateContainer, "/brokers", Mode::kContainer),
        zookeeper_request(OpCode::kSetData, gateway::SetDataRequest{path, {.is_null = true}}),
        zookeeper_request(OpCode::kDelete, gateway::VersionRequest{path}),
        zookeeper_request(OpCode::kMulti, gateway::MultiRequest{ops}),
        zookeeper_request(OpCode::kGetData, path, true), zookeeper_request(OpCode::kGetAcl, path),
        zookeeper_request(OpCode::kGetEphemerals, path),
        zookeeper_request(OpCode::kRemoveWatches, path, std::int32_t{3}),
        zookeeper_request(OpCode::kSetWatches,
                          gateway::SetWatchesRequest{1, {path}, {path}, {path}}),
        zookeeper_request(OpCode::kPing)}) {
    seeds.push_back(join_parts(
        {with_byte(0, hello), with_byte(1, hello),
         with_byte(0, create(OpCode::kCreate, "/a", Mode::kPersistent)),
         with_byte(1, zookeeper_request(OpCode::kGetChildrenAndStat, path, true)),
         with_byte(0, request), with_byte(0, zookeeper_request(OpCode::kCloseSession))}));
  }
  return seeds;
}

const Target kZooKeeper("zookeeper", run_zookeeper, zookeeper_seeds);

}  // namespace
}  // namespace brokerlab::fuzz
