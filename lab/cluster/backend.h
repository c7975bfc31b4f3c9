// A back end is what a cluster is made of: real processes, the simulator or real Kafka. Commands
// see only these interfaces, so each command is written once and never asks which back end it has.
#pragma once
#include <functional>
#include <memory>
#include <string>

#include "lab/cluster/snapshot.h"
#include "lab/command/feature.h"

namespace brokerlab::lab {

class Clients;
class Context;
class LabClock;
class Lifecycle;
class Logs;
class Metadata;
class Nodes;
class Tasks;
struct Command;

// The back end of one lab, which need not exist yet. What needs the lab throws Refused until it
// does.
class Backend {
 public:
  virtual ~Backend() = default;

  // An absolute path. With every back end, the clients' ledgers and an open challenge are kept
  // there.
  [[nodiscard]] virtual const std::string& folder() const = 0;
  [[nodiscard]] virtual const Limits& limits() const = 0;

  [[nodiscard]] virtual Lifecycle& lifecycle() = 0;
  [[nodiscard]] virtual Nodes& nodes() = 0;
  [[nodiscard]] virtual Clients& clients() = 0;
  [[nodiscard]] virtual Logs& logs() = 0;
  [[nodiscard]] virtual Metadata& metadata() = 0;
  [[nodiscard]] virtual LabClock& clock() = 0;
  [[nodiscard]] virtual Tasks& tasks() = 0;
  // This snapshot hides nothing. Commands use Context::snapshot, which keeps a mystery's secret.
  [[nodiscard]] virtual Snapshot snapshot() = 0;

  virtual void before_command() {}
  virtual void after_command(Context& /*context*/, const Command& /*command*/) {}

  // For a program with threads. Each thread opens the lab for itself, and locks what it has opened
  // while it uses it. The back end lets other threads in while one of them waits.
  [[nodiscard]] virtual std::shared_ptr<Backend> open_again() = 0;
  virtual void lock() {}
  virtual void unlock() {}
};

// Holds a back end's lock for a scope.
class BackendTurn {
 public:
  explicit BackendTurn(Backend& backend) : backend_(backend) { backend_.lock(); }
  BackendTurn(const BackendTurn&) = delete;
  BackendTurn& operator=(const BackendTurn&) = delete;
  ~BackendTurn() { backend_.unlock(); }

 private:
  Backend& backend_;
};

// Makes the back end of a new lab in that folder.
using BackendMaker = std::function<std::shared_ptr<Backend>(const std::string& folder)>;

}  // namespace brokerlab::lab
