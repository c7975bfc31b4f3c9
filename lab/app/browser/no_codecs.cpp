// Takes the place of brokerd/log/compression.cpp in a browser. Only the simulator's model clients
// write there, and they never compress, so the four libraries would only make the file larger.
#include <stdexcept>

#include "brokerd/log/compression.h"

namespace brokerlab {

bool decompress(Compression /*codec*/, std::string_view /*packed*/, std::string& /*out*/) {
  return false;
}

// A broker compresses only a batch that it has decompressed.
std::string compress(Compression /*codec*/, std::string_view /*plain*/) {
  throw std::logic_error("the browser build has no codec");
}

}  // namespace brokerlab
