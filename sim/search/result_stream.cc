#include "hotfire/sim/search/result_stream.h"

#include <algorithm>
#include <cstring>

namespace hotfire::sim::internal {
namespace {

// No text holds these bytes.
constexpr std::string_view kMark = "\xff\x01\xfe\xc0hotfire\xc1\x9d\xf8\x02\xfb";

// The message and the payload follow. Both ends are one program, so they agree on the layout.
struct Header {
  uint64_t seed;
  uint64_t ending;
  uint64_t digest;
  int64_t cpu_micros;
  uint64_t message_size;
  uint64_t payload_size;
};

std::string_view Tail(std::string_view output) {
  return output.substr(output.size() - std::min(output.size(), ResultReader::kMostOutputKept));
}

}  // namespace

std::string EncodeResult(const SeedResult& result) {
  const Header header{result.seed,           static_cast<uint64_t>(result.ending),
                      result.digest,         result.cpu.count(),
                      result.message.size(), result.payload.size()};
  std::string frame;
  frame.reserve(kMark.size() + sizeof(header) + result.message.size() + result.payload.size());
  frame.append(kMark).append(reinterpret_cast<const char*>(&header), sizeof(header));
  frame.append(result.message).append(result.payload);
  return frame;
}

void ResultReader::Append(std::string_view bytes) {
  bytes_.erase(0, taken_);
  taken_ = 0;
  bytes_.append(bytes);
}

std::optional<SeedResult> ResultReader::Next() {
  const std::string_view rest = std::string_view(bytes_).substr(taken_);
  const size_t mark = rest.find(kMark);
  if (mark == std::string_view::npos) {
    // The start of a mark may be among the bytes that stay.
    taken_ += rest.size() - std::min(rest.size(), kMostOutputKept + kMark.size());
    return std::nullopt;
  }
  const size_t body = mark + kMark.size() + sizeof(Header);
  if (rest.size() < body) return std::nullopt;
  Header header{};
  std::memcpy(&header, &rest[mark + kMark.size()], sizeof(header));
  const size_t end = body + header.message_size + header.payload_size;
  if (rest.size() < end) return std::nullopt;
  taken_ += end;
  return SeedResult{
      .seed = header.seed,
      .ending = static_cast<Ending>(header.ending),
      .digest = header.digest,
      .cpu = Duration(header.cpu_micros),
      .message = std::string(rest.substr(body, header.message_size)),
      .payload = std::string(rest.substr(body + header.message_size, header.payload_size)),
      .output = std::string(Tail(rest.substr(0, mark)))};
}

std::string ResultReader::Unclaimed() const {
  const std::string_view rest = std::string_view(bytes_).substr(taken_);
  return std::string(Tail(rest.substr(0, rest.find(kMark))));
}

}  // namespace hotfire::sim::internal
