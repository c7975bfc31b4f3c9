// A Kafka release on this machine, and the command that runs its witness: Witness.java on Kafka 3.9
// for ZooKeeper mode, and KraftWitness.java on Kafka 4.4 for KRaft mode.
#pragma once
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "brokerd/config/cluster_mode.h"

namespace brokerlab::lab {

class Context;

// The text of a class in this folder. The build puts it into the binary.
[[nodiscard]] std::string_view java_source(std::string_view name);

class KafkaInstallation {
 public:
  // `jars` is a class path. Throws BadUsage if there is no Java.
  KafkaInstallation(ClusterMode mode, std::string jars);

  // Compiles the witness and archives the classes that it loads, which halves the start of a JVM.
  // The result is kept in the state folder. It starts servers, so the network must be our own.
  void prepare(Context& context) const;

  [[nodiscard]] std::vector<std::string> command(const std::vector<std::string>& java_options,
                                                 const std::vector<std::string>& arguments) const;

 private:
  std::string witness_;  // The name of its class.
  std::string java_;
  std::string jars_;
  std::string cache_;
};

// What the folder of --kafka offers: one release with its jars in libs/, or a folder for each.
class KafkaReleases {
 public:
  explicit KafkaReleases(const std::string& folder);  // Throws BadUsage if it has no release.

  // Throws Refused if the release for that mode is not among them.
  [[nodiscard]] const KafkaInstallation& for_mode(ClusterMode mode) const;

 private:
  void add_release_in(const std::string& folder);

  std::string folder_;
  std::map<ClusterMode, KafkaInstallation> found_;
};

}  // namespace brokerlab::lab
