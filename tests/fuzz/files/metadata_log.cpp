// KRaft's files: metadata records, and the folder with the metadata log, its snapshots and
// quorum-state.
#include "brokerd/kraft/metadata/loader.h"
#include "brokerd/kraft/metadata/record_words.h"
#include "brokerd/raft/log_reader.h"
#include "brokerd/raft/raft_client.h"
#include "lab/backends/sim/world.h"
#include "tests/fuzz/target.h"

namespace brokerlab::fuzz {
namespace {

constexpr BrokerId kLoneVoter{1};

// One record of each kind, in an order in which they fit.
std::vector<std::string> sample_metadata() {
  using namespace kraft::record;
  const Uuid topic{{7}};
  const BrokerList replicas{BrokerId{1}, BrokerId{2}};
  const BrokerEpoch epoch{1};
  std::vector<std::string> values;
  for (const kraft::AnyRecord& record : std::vector<kraft::AnyRecord>{
           FeatureLevel{"metadata.version", 33},
           RegisterBroker{
               .broker = BrokerId{1}, .epoch = epoch, .listeners = {{"PLAINTEXT", "host", 9092}}},
           BrokerRegistrationChange{BrokerId{1}, epoch, Fencing::kUnfence, true},
           kraft::record::Topic{"t", topic},
           kraft::record::Partition{.topic = topic,
           .replicas = replicas,
           .isr = replicas,
           .leader = BrokerId{1},
           .directories = {{}, {}}},
           Config{wire::ResourceType::kTopic, "t", "min.insync.replicas", "2"},
           Config{wire::ResourceType::kBroker, "1", "min.insync.replicas", "2"},
           PartitionChange{
               .topic = topic, .isr = BrokerList{}, .leader = kNoBroker, .elr = replicas},
           ClearElr{"t"}, ProducerIds{BrokerId{1}, epoch, 1000}, NoOp{},
           UnregisterBroker{BrokerId{1}, epoch}, RemoveTopic{topic}}) {
    values.push_back(kraft::encode_entry({record, kraft::Origin{}}));
  }
  return values;
}

void run_metadata_records(std::string_view input) {
  kraft::ClusterImage image;
  Offset offset{0};
  for (const std::string& value : split_parts(input)) {
    const std::optional<kraft::LogEntry> entry = kraft::decode_entry(value);
    if (!entry) continue;
    if (!std::holds_alternative<kraft::record::Other>(entry->record)) {
      const std::string bytes = kraft::encode_entry(*entry);
      require(kraft::encode_entry(kraft::decode_entry(bytes).value()) == bytes,
              "a record is written as read");
    }
    if (const auto applied = image.apply(*entry, offset = after(offset)))
      require(!kraft::record_in_words(*applied).empty(), "a record can be put in words");
  }
  raft::Snapshot snapshot{.end = after(offset)};
  for (const kraft::AnyRecord& record : image.as_records())
    snapshot.values.push_back(kraft::encode_entry({record}));
  kraft::ClusterImage again;
  require(kraft::replay_snapshot(again, snapshot) && again.metadata() == image.metadata(),
          "a snapshot gives back its image");
}

Seeds metadata_record_seeds() {
  Seeds seeds;
  for (auto values = sample_metadata(); !values.empty(); values.pop_back())
    seeds.push_back(join_parts(values));
  return seeds;
}

// Runs a quorum of one on this drive, and returns how far it has replayed. Nothing if it stops.
std::optional<Offset> run_lone_voter(sim::Drive& drive, const std::vector<std::string>& appended) {
  sim::World world(1);
  sim::Host host(world, kLoneVoter, drive);
  raft::RaftClient raft(host.platform(),
                        {.id = kLoneVoter,
                         .voters = {{kLoneVoter, {}}},
                         .bytes_between_snapshots = 600,
                         .retention_bytes = 1},
                        [&](const std::string& reason, EventId /*cause*/) { host.exit(reason); });
  const kraft::MetadataLoader loader(
      raft, [&](const std::string& reason, EventId /*cause*/) { host.exit(reason); });
  host.loop.run([&] { raft.start(EventId::kNone); });
  world.scheduler.run_for(Milliseconds{10});
  for (const std::string& value : appended) {
    host.loop.run([&] { raft.append({value}); });
    world.scheduler.run_for(Milliseconds{1});
  }
  if (host.loop.has_ended() || host.disk.failure() || raw(raft.epoch()) >= raw(raft::kEpochMax) - 2)
    return std::nullopt;
  require(raft.leader() == kLoneVoter && loader.end() == raft.end(),
          "a node that starts replays its whole log");
  return loader.end();
}

// An input has a name and then the contents, for each file.
void run_metadata_folder(std::string_view input) {
  std::vector<std::string> parts = split_parts(input);
  sim::Drive drive;
  drive.folders.insert(raft::kLogFolder);
  for (std::size_t i = 0; i + 1 < parts.size(); i += 2) {
    if (parts[i].empty() || parts[i].find('/') != std::string::npos) continue;
    mend_batches(parts[i + 1]);
    drive.files[raft::path_in_log_folder(parts[i])] = std::make_shared<sim::Drive::Contents>(
        sim::Drive::Contents{parts[i + 1], parts[i + 1].size()});
  }
  const raft::LogFiles files{
      drive.list(raft::kLogFolder), [&](const auto& name, auto position, auto size) {
        return drive.files.at(raft::path_in_log_folder(name))->bytes.substr(position, size);
      }};
  for (const bool wants_history : {false, true}) {
    raft::LogCursor cursor;
    const raft::LogNews first = raft::read_log(files, cursor, wants_history);
    const raft::LogNews second = raft::read_log(files, cursor, wants_history);
    require(first.starts_over && (second.starts_over || second.batches.empty()),
            "a batch is read once");
  }
  if (const std::optional<Offset> end = run_lone_voter(drive, {}))
    require(run_lone_voter(drive, {}) > end, "a node that has started can start again");
}

Seeds metadata_folder_seeds() {
  Seeds seeds;
  sim::Drive drive;
  std::vector<std::string> values = sample_metadata();
  for (int start = 0; start < 4; ++start) {
    require(run_lone_voter(drive, values).has_value(), "the sample records fit");
    values.assign(9, kraft::encode_entry({kraft::record::NoOp{}}));
    std::vector<std::string> parts;
    for (const std::string& name : drive.list(raft::kLogFolder))
      parts.insert(parts.end(), {name, drive.files.at(raft::path_in_log_folder(name))->bytes});
    seeds.push_back(join_parts(parts));
  }
  return seeds;
}

const Target kMetadataRecords("metadata-records", run_metadata_records, metadata_record_seeds);
const Target kMetadataFolder("metadata-folder", run_metadata_folder, metadata_folder_seeds);

}  // namespace
}  // namespace brokerlab::fuzz
