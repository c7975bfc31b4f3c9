// Answers the requests of a client that has a session: reads, writes and watches.
#pragma once
#include <set>

#include "brokerd/io/journal_file.h"
#include "lab/backends/process/gateway/client.h"
#include "lab/backends/process/gateway/messages.h"
#include "shm/registry.h"

namespace brokerlab::gateway {

inline constexpr std::size_t kWatchesPerClientMax = 20'000;
inline constexpr std::size_t kWatchesMax = 100'000;

class Requests {
 public:
  // `clients` are those that have a session.
  Requests(shm::Registry& registry, io::JournalFile& journal, const std::set<Client*>& clients)
      : registry_(registry), journal_(journal), clients_(clients) {}

  // `body` is what follows the header.
  void answer(Client& client, const RequestHeader& header, wire::Reader& body);
  // Tells each client of its watches that the replay so far has fired.
  void notify();
  // Records why, unless the client has been refused before.
  void note_refusal(Client& client, const std::string& reason);

 private:
  // One operation as a client has asked for it. The registry tries it only if `status` is kOk.
  struct Write {
    shm::Op op;
    Status status = Status::kOk;
    bool wants_stat = false;  // Of the node that it creates.
  };
  struct Written {
    Status status = Status::kOk;
    std::size_t failed_op = 0;
    std::vector<shm::Outcome::Result> results;
  };
  class Reply;

  void read(Client& client, OpCode op, wire::Reader& body, const Reply& reply);
  void describe_path(Client& client, OpCode op, wire::Reader& body, const Reply& reply);
  void write_one(Client& client, OpCode op, wire::Reader& body, const Reply& reply);
  void write_multi(Client& client, wire::Reader& body, const Reply& reply);
  [[nodiscard]] std::optional<Write> parse_write(Client& client, OpCode op, wire::Reader& body);
  [[nodiscard]] Written commit(Client& client, const std::vector<Write>& writes);
  [[nodiscard]] EventId record_changes(const Client& client, const std::vector<shm::Op>& ops);

  void set_watches_again(Client& client, wire::Reader& body, const Reply& reply);
  void find_watches(Client& client, OpCode op, wire::Reader& body, const Reply& reply);
  [[nodiscard]] bool add_watch(Client& client, const std::string& path, bool of_children);
  void drop_unwanted_watches();

  shm::Registry& registry_;
  io::JournalFile& journal_;
  const std::set<Client*>& clients_;
  // The registry has a watch for every path that some client watches, and for some that none does
  // any more. Those are dropped each time that kWatchesMax more have been added.
  std::size_t watches_added_ = 0;
};

}  // namespace brokerlab::gateway
