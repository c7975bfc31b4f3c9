// Transactions and whole trees as bytes. Decoding trusts nothing: bad bytes give no value.
#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "shm/tree.h"

namespace brokerlab::shm {

// The version of the log that is written. Version 1 has no times, no null data and no containers.
inline constexpr std::uint32_t kLogVersion = 2;

[[nodiscard]] std::string encode_transaction(const Transaction& transaction);
[[nodiscard]] std::optional<Transaction> decode_transaction(std::string_view bytes,
                                                            std::uint32_t version = kLogVersion);

class Snapshot {
 public:
  [[nodiscard]] static std::string encode(const Tree& tree);
  [[nodiscard]] static std::optional<Tree> decode(std::string_view bytes,
                                                  std::uint32_t version = kLogVersion);

 private:
  [[nodiscard]] static bool add_node(Tree& tree, std::string path, Node node);
};

}  // namespace brokerlab::shm
