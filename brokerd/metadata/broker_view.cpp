#include "brokerd/metadata/broker_view.h"

#include "brokerd/wire/reader.h"
#include "brokerd/wire/writer.h"

namespace brokerlab {
namespace {

constexpr std::int16_t kViewVersion = 1;

}  // namespace

std::string encode_view(const BrokerView& view) {
  wire::Writer writer(kViewVersion, true);
  writer.field(kViewVersion);
  writer.field(view);
  return writer.finish_text();
}

std::optional<BrokerView> parse_view(std::string_view payload) {
  wire::Reader reader(Bytes::copy_of(payload), kViewVersion, true);
  std::int16_t version = 0;
  BrokerView view;
  reader.field(version);
  reader.field(view);
  if (version != kViewVersion || !reader.ok()) return std::nullopt;
  return view;
}

}  // namespace brokerlab
