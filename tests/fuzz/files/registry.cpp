// The registry's files, the snapshot and the transactions in them, and the JSON in its nodes.
#include "shm/registry.h"

#include <filesystem>
#include <fstream>
#include <sstream>

#include "brokerd/metadata/broker_view.h"
#include "brokerd/zookeeper/znodes.h"
#include "shm/board.h"
#include "shm/boot.h"
#include "shm/controls.h"
#include "shm/encoding.h"
#include "shm/log.h"
#include "tests/fuzz/target.h"

namespace brokerlab::fuzz {
namespace {

using namespace std::chrono_literals;
using shm::Op;

// With kSnapshot and kTransactions the log is written by its own code, so its checksums are right.
enum RegistryParser { kJson, kSnapshot, kTransactions, kRawFile };
constexpr unsigned kRebooted = 128;
const shm::Options kFirstBoot{.boot_id = "first", .log_bytes = 1024};
const shm::Options kSecondBoot{.boot_id = "second", .log_bytes = 1024};

std::vector<shm::Transaction> sample_transactions() {
  using Kind = shm::Transaction::Kind;
  const shm::SessionId session{1};
  return {{.kind = Kind::kOpenSession, .session = session, .opened = {"broker-1", 1s}},
          {.session = session,
           .ops = {{Op::Kind::kCreate, "/a", "x"},
                   {.kind = Op::Kind::kCreate, .path = "/a/e", .ephemeral = true},
                   {.kind = Op::Kind::kCreate, .path = "/a/s", .sequential = true}}},
          {.ops = {{Op::Kind::kCheck, "/a", "", 0}, {Op::Kind::kSet, "/a", "y"}}},
          {.ops = {{Op::Kind::kDelete, "/a/s0000000001"}}},
          {.kind = Kind::kCloseSession, .session = session}};
}

// By name, of a registry that has been used.
const std::map<std::string, std::string>& sample_files() {
  static const auto kFiles = [] {
    const std::string folder = fresh_folder();
    shm::Registry registry(folder, kFirstBoot);
    const shm::SessionId session = registry.open_session("broker-1", 1h);
    require(registry.multi(session, sample_transactions()[1].ops, {}).code == shm::Code::kOk &&
                shm::BoardWriter(folder, 1, kFirstBoot).post("belief"),
            "the sample can be made");
    std::map<std::string, std::string> files;
    const std::string home = shm::boot_folder(folder, kFirstBoot);
    for (const std::string& name : shm::names_in(home, "")) {
      std::ostringstream bytes;
      bytes << std::ifstream(shm::path_in(home, name), std::ios::binary).rdbuf();
      files[name] = bytes.str();
    }
    return files;
  }();
  return kFiles;
}

template <class Parse, class Encode>
void try_json(std::string_view text, Parse parse, Encode encode) {
  const auto parsed = parse(text);
  if (!parsed) return;
  const auto again = parse(encode(*parsed));
  require(again && encode(*again) == encode(*parsed), "a payload is written as read");
}

void try_all_json(std::string_view text) {
  using namespace znode;
  try_json(text, parse_cluster_id, encode_cluster_id);
  try_json(text, parse_topic, encode_topic);
  try_json(text, parse_config, encode_config);
  try_json(text, parse_producer_ids, encode_producer_ids);
  try_json(text, parse_reachability, encode_reachability);
  try_json(text, parse_view, encode_view);
  try_json(text, parse_controller, [](BrokerId id) { return encode_controller(id, 0); });
  try_json(
      text, [](auto payload) { return parse_partition_state(payload, 0); }, encode_partition_state);
  try_json(
      text, [](auto payload) { return parse_broker(BrokerId{1}, payload, 1); },
      [](const BrokerInfo& info) { return encode_broker(info, 0); });
}

void write_log(const std::string& home, const shm::Tree& tree, std::string_view payloads) {
  shm::Log log = shm::Log::create(home, shm::kFirstSerial, tree, {.room = 1024}).value();
  for (const std::string& payload : split_parts(payloads)) {
    const shm::Record record{.payload = payload};
    const auto room = log.reserve(record);
    if (!room || !log.publish(*room, record)) return;
    log.pass(log.peek());
  }
}

void use_registry(const std::string& folder, const shm::Options& options) {
  shm::Registry registry(folder, options);
  const shm::SessionId session = registry.open_session("broker-2", 1h);
  static_cast<void>(registry.multi(session, {{Op::Kind::kSet, "/a", "z"}}, {}));
  static_cast<void>(registry.multi(session, sample_transactions()[1].ops, {}));
  static_cast<void>(registry.expire_overdue());
  static_cast<void>(registry.sessions());
  require(shm::Snapshot::decode(shm::Snapshot::encode(registry.tree())) == registry.tree(),
          "the tree is sound");
  require(shm::Registry(folder, options).tree() == registry.tree(), "all see the same tree");
  static_cast<void>(shm::Controls(folder, options).faults());
  const auto post = shm::read_board(folder, 1, options);
  require(!post || post->payload == "belief", "the board shows only what was posted");
}

void run_registry(std::string_view input) {
  const unsigned choice = take_byte(input);
  const std::size_t parser = choice % kRebooted % (kRawFile + sample_files().size());
  if (parser == kJson) return try_all_json(input);
  const auto tree = parser == kSnapshot ? shm::Snapshot::decode(input) : shm::Tree{};
  if (!tree) return;

  const std::string folder = fresh_folder();
  const std::string home = shm::boot_folder(folder, kFirstBoot);
  if (parser < kRawFile) {
    static_cast<void>(shm::open_hub(folder, kFirstBoot));
    write_log(home, *tree, parser == kTransactions ? input : "");
  } else {
    std::filesystem::create_directories(home);
    for (std::size_t number = kRawFile; const auto& [name, bytes] : sample_files()) {
      std::string contents = number++ == parser ? std::string(input) : bytes;
      // Only zeros follow, which would waste mutations.
      if (!contents.empty() && contents.back() == '\0') contents.resize(bytes.size());
      write_file(shm::path_in(home, name), contents);
    }
  }
  try {
    use_registry(folder, choice >= kRebooted ? kSecondBoot : kFirstBoot);
  } catch (const std::runtime_error& refusal) {
    require(std::string_view(refusal.what()).starts_with(folder), "a refusal names the file");
  }
}

Seeds registry_seeds() {
  const BrokerList brokers{BrokerId{1}, BrokerId{2}};
  Seeds seeds;
  for (const std::string& json :
       {znode::encode_cluster_id(to_string(Uuid{})), znode::encode_controller(brokers[0], 5),
        znode::encode_broker({brokers[0], {}, {"host", 9092}, "rack"}, 5),
        znode::encode_topic({{}, {{brokers, {brokers[0]}, {brokers[1]}}}}),
        znode::encode_partition_state({.leader = brokers[0], .isr = brokers}),
        znode::encode_config({{"retention.ms", "5"}}), znode::encode_reachability(brokers),
        znode::encode_producer_ids({brokers[0], 0, 999}),
        encode_view({.live_brokers = brokers, .replicas = {{}}, .metrics = {{"name", 1}}})}) {
    seeds.push_back(with_byte(kJson, json));
  }
  for (const unsigned boot : {0U, kRebooted}) {
    shm::Tree tree;
    std::vector<std::string> payloads;
    for (const shm::Transaction& transaction : sample_transactions()) {
      std::vector<shm::Notification> unheard;
      require(tree.apply(transaction, unheard).code == shm::Code::kOk, "the sample applies");
      payloads.push_back(shm::encode_transaction(transaction));
      seeds.push_back(with_byte(boot + kSnapshot, shm::Snapshot::encode(tree)));
    }
    seeds.push_back(with_byte(boot + kTransactions, join_parts(payloads)));
    for (unsigned number = kRawFile; const auto& [name, bytes] : sample_files()) {
      seeds.push_back(
          with_byte(boot + number++, bytes.substr(0, bytes.find_last_not_of('\0') + 2)));
    }
  }
  return seeds;
}

const Target kRegistry("registry", run_registry, registry_seeds);

}  // namespace
}  // namespace brokerlab::fuzz
