// A KRaft cluster's metadata at one offset of the metadata log. Controllers, brokers and the lab
// all build it with the same `apply`. Kafka: MetadataImage.
//
// A broker's registration changes in only these ways:
//
//   From            To              When
//   any             fenced          A new process registers.
//   fenced          unfenced        It has replayed its registration, and asks to be unfenced.
//   unfenced        fenced          Its session expires, or it stops and leads nothing.
//   unfenced        shutting down   It asks to stop while it leads a partition.
//   shutting down   fenced          The others have replayed its hand-over, or its session expires.
//   any             none            An operator unregisters it.
#pragma once
#include <map>

#include "brokerd/kraft/metadata/records.h"
#include "brokerd/metadata/image.h"

namespace brokerlab::kraft {

// A registration is its first record, with all later changes made to it.
struct Registration : record::RegisterBroker {
  Offset offset = kNoOffset;  // That of the first record. It is unknown after a snapshot.

  // Only such a broker can lead, or join an ISR. Kafka: active.
  [[nodiscard]] bool is_usable() const { return !is_fenced && !is_shutting_down; }
  [[nodiscard]] bool has_directory(const Uuid& id) const;
  [[nodiscard]] BrokerInfo info() const;
};

struct PartitionDelta {
  std::optional<PartitionImage> before;  // Nothing if the partition is new.
  PartitionImage after;
};

// One record, with what it did to the image.
struct AppliedRecord : LogEntry {
  Offset offset = kNoOffset;
  std::string topic;  // The name of the topic that it is about, if any.
  std::vector<PartitionDelta> partitions;
  bool was_fenced =
      true;  // For a record about a broker. One that was not registered counts as fenced.
};

class ClusterImage {
 public:
  // It returns nothing, and changes nothing, if the record does not fit. That is a bug if a rule
  // made the record, and damage if it was read from storage.
  [[nodiscard]] std::optional<AppliedRecord> apply(LogEntry entry, Offset offset);
  // Records that build the same image from nothing, for a snapshot.
  [[nodiscard]] std::vector<AnyRecord> as_records() const;

  // What both modes have. Its `brokers` are the unfenced ones, and it names no controller.
  [[nodiscard]] const MetadataImage& metadata() const { return metadata_; }
  [[nodiscard]] const std::map<BrokerId, Registration>& registrations() const {
    return registrations_;
  }
  [[nodiscard]] const std::map<std::string, std::int16_t>& features() const { return features_; }

  // These three return null if there is no such thing.
  [[nodiscard]] const Registration* registration(BrokerId broker) const;
  [[nodiscard]] const std::string* topic_name(const Uuid& id) const;
  [[nodiscard]] const PartitionImage* partition(const Uuid& topic, std::int32_t index) const;

  [[nodiscard]] bool is_usable(BrokerId broker) const;
  // False if the broker has come back with another log folder, and has not yet said so.
  [[nodiscard]] bool is_in_online_directory(const PartitionImage& partition,
                                            BrokerId replica) const;

 private:
  struct Applier;

  MetadataImage metadata_;
  std::map<BrokerId, Registration> registrations_;
  std::map<std::string, std::int16_t> features_;
  std::map<Uuid, std::string> topic_names_;
};

// The features that our nodes support. A new cluster has each at its highest level.
[[nodiscard]] const std::vector<wire::SupportedFeature>& supported_features();

}  // namespace brokerlab::kraft
