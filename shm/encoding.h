// Transactions and whole trees as bytes. Decoding trusts nothing: bad bytes give no value.
#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "shm/tree.h"

namespace brokerlab::shm {

[[nodiscard]] std::string encode_transaction(const Transaction& transaction);
[[nodiscard]] std::optional<Transaction> decode_transaction(std::string_view bytes);

class Snapshot {
 public:
  [[nodiscard]] static std::string encode(const Tree& tree);
  [[nodiscard]] static std::optional<Tree> decode(std::string_view bytes);

 private:
  [[nodiscard]] static bool add_node(Tree& tree, std::string path, Node node);
};

}  // namespace brokerlab::shm
