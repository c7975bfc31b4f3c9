// How znodes are read as metadata records. A new controller recovers through `records_in`, and the
// lab reads the same records, so both see the same MetadataImage.
#pragma once
#include <string_view>

#include "brokerd/metadata/image.h"
#include "shm/tree.h"

namespace brokerlab::zookeeper {

// The records that bring `known` up to date with one znode that has been created or set. There are
// none if the znode holds no metadata, or if its payload is damaged.
[[nodiscard]] MetadataRecords records_in(std::string_view path, std::string_view payload,
                                         const shm::Stat& stat, const MetadataImage& known);
// The same for a znode that has been deleted.
[[nodiscard]] MetadataRecords records_of_deletion(std::string_view path,
                                                  const MetadataImage& known);

// All the metadata in the tree. It parses every znode, so keep the result for as long as
// `tree.last_zxid()` stays the same. `unreadable` gets the paths of the znodes that it ignores.
[[nodiscard]] MetadataImage read_image(const shm::Tree& tree,
                                       std::vector<std::string>* unreadable = nullptr);

}  // namespace brokerlab::zookeeper
