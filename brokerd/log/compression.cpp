#include "brokerd/log/compression.h"

#define ZLIB_CONST
#include <lz4frame.h>
#include <snappy-c.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cassert>
#include <memory>
#include <span>

#include "brokerd/wire/big_endian.h"

namespace brokerlab {
namespace {

constexpr int kGzipWindow = MAX_WBITS + 16;  // The 16 asks zlib for gzip's container.

// What one call of a streaming decoder did.
struct Progress {
  std::size_t read = 0;
  std::size_t written = 0;
  bool at_frame_end = false;
  bool failed = false;
};

// Runs `step(input, space)` until the input is used up. None of the three stream formats has to
// state its size in advance.
bool inflate_stream(std::string_view packed, std::string& out, const auto& step) {
  std::size_t filled = 0;
  out.resize(std::min(kInflatedBytesMax, 4 * packed.size() + 1024));
  while (true) {
    const Progress progress = step(packed, std::span(out).subspan(filled));
    if (progress.failed) return false;
    packed.remove_prefix(progress.read);
    filled += progress.written;
    if (progress.at_frame_end && packed.empty()) break;
    if (filled == out.size() && filled < kInflatedBytesMax) {
      out.resize(std::min(kInflatedBytesMax, 2 * filled));
    } else if (progress.read == 0 && progress.written == 0) {
      return false;
    }
  }
  out.resize(filled);
  return true;
}

void aim(z_stream& stream, std::string_view input, std::span<char> space) {
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = input.size();
  stream.next_out = reinterpret_cast<Bytef*>(space.data());
  stream.avail_out = space.size();
}

bool inflate_gzip(std::string_view packed, std::string& out) {
  z_stream stream{};
  if (inflateInit2(&stream, kGzipWindow) != Z_OK) return false;
  const bool ok = inflate_stream(packed, out, [&](std::string_view input, std::span<char> space) {
    aim(stream, input, space);
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_STREAM_END) inflateReset(&stream);  // Another member may follow.
    return Progress{input.size() - stream.avail_in, space.size() - stream.avail_out,
                    status == Z_STREAM_END, status != Z_OK && status != Z_STREAM_END};
  });
  inflateEnd(&stream);
  return ok;
}

bool inflate_lz4(std::string_view packed, std::string& out) {
  LZ4F_dctx* context = nullptr;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) != 0) return false;
  const bool ok = inflate_stream(packed, out, [&](std::string_view input, std::span<char> space) {
    std::size_t read = input.size();
    std::size_t written = space.size();
    const std::size_t status =
        LZ4F_decompress(context, space.data(), &written, input.data(), &read, nullptr);
    return Progress{read, written, status == 0, LZ4F_isError(status) != 0};
  });
  LZ4F_freeDecompressionContext(context);
  return ok;
}

bool inflate_zstd(std::string_view packed, std::string& out) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  if (!context) return false;
  return inflate_stream(packed, out, [&](std::string_view input, std::span<char> space) {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{space.data(), space.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context.get(), &to, &from);
    return Progress{from.pos, to.pos, status == 0, ZSTD_isError(status) != 0};
  });
}

bool append_snappy_block(std::string_view block, std::string& out) {
  std::size_t size = 0;
  if (snappy_uncompressed_length(block.data(), block.size(), &size) != SNAPPY_OK) return false;
  const std::size_t start = out.size();
  if (size > kInflatedBytesMax - start) return false;
  out.resize(start + size);
  return snappy_uncompress(block.data(), block.size(), out.data() + start, &size) == SNAPPY_OK;
}

// librdkafka sends one bare block. Java sends a 16-byte preamble, then blocks with sizes in front.
bool inflate_snappy(std::string_view packed, std::string& out) {
  constexpr std::string_view kJavaMagic = "\x82SNAPPY";
  constexpr std::size_t kPreambleBytes = 16;
  out.clear();
  if (!packed.starts_with(kJavaMagic) || packed.size() < kPreambleBytes) {
    return append_snappy_block(packed, out);
  }
  packed.remove_prefix(kPreambleBytes);
  while (packed.size() >= sizeof(std::uint32_t)) {
    const auto size = wire::load<std::uint32_t>(packed.data());
    packed.remove_prefix(sizeof(size));
    if (size > packed.size() || !append_snappy_block(packed.substr(0, size), out)) return false;
    packed.remove_prefix(size);
  }
  return packed.empty();
}

std::size_t deflate_gzip(std::string_view plain, std::span<char> space) {
  z_stream stream{};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY);
  aim(stream, plain, space);
  const int status = deflate(&stream, Z_FINISH);
  assert(status == Z_STREAM_END);
  deflateEnd(&stream);
  return stream.total_out;
}

}  // namespace

bool decompress(Compression codec, std::string_view packed, std::string& out) {
  if (codec == Compression::kGzip) return inflate_gzip(packed, out);
  if (codec == Compression::kSnappy) return inflate_snappy(packed, out);
  if (codec == Compression::kLz4) return inflate_lz4(packed, out);
  if (codec == Compression::kZstd) return inflate_zstd(packed, out);
  return false;
}

std::string compress(Compression codec, std::string_view plain) {
  // Snappy's worst case, a sixth more, is the worst of the four.
  std::string packed(snappy_max_compressed_length(plain.size()) + 1024, '\0');
  std::size_t size = packed.size();
  if (codec == Compression::kGzip) {
    size = deflate_gzip(plain, packed);
  } else if (codec == Compression::kSnappy) {
    snappy_compress(plain.data(), plain.size(), packed.data(), &size);
  } else if (codec == Compression::kLz4) {
    LZ4F_preferences_t preferences{};
    preferences.frameInfo.blockMode = LZ4F_blockIndependent;  // Java reads no other kind.
    size = LZ4F_compressFrame(packed.data(), size, plain.data(), plain.size(), &preferences);
  } else {
    assert(codec == Compression::kZstd);
    size = ZSTD_compress(packed.data(), size, plain.data(), plain.size(), ZSTD_CLEVEL_DEFAULT);
  }
  assert(size <= packed.size());  // Both libraries report an error as a huge size.
  packed.resize(size);
  return packed;
}

}  // namespace brokerlab
