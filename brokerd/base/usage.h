// How brokerd is called. Its --help and its man page are both made of these.
#pragma once

namespace brokerlab {

inline constexpr const char* kBrokerdSynopsis =
    "brokerd FILE [--override KEY=VALUE]... [--format CLUSTER-ID]";
inline constexpr const char* kBrokerdDetails =
    R"(Example: brokerd server.properties --override broker.id=2

Runs one broker until SIGTERM or Ctrl-C. `ctl up` does this for you.
FILE is a server.properties:

  broker.id=1
  listeners=PLAINTEXT://127.0.0.1:19092
  log.dirs=/tmp/my-lab/data-1
  zookeeper.connect=/tmp/my-lab

zookeeper.connect names the lab's folder, which all its brokers share.

A file with process.roles is that of a node in KRaft mode:

  process.roles=broker,controller
  node.id=1
  controller.quorum.voters=1@127.0.0.1:19093
  controller.listener.names=CONTROLLER
  listeners=PLAINTEXT://127.0.0.1:19092,CONTROLLER://127.0.0.1:19093
  log.dirs=/tmp/my-lab/data-1

Before its first start, run it once with --format, which prepares its log
folder and exits. Give every node of a cluster the same id, such as my-lab.)";

}  // namespace brokerlab
