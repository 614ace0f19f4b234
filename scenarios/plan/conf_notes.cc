#include "hotfire/scenarios/plan/conf_notes.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "hotfire/broker/config/server_keys.h"
#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/text.h"

namespace hotfire::scenarios {
namespace {

constexpr std::string_view kSecretKeys =
    "initAuthenticationUser innerClientAuthenticationCredentials socksProxyConfig "
    "metricsGrpcExporterHeader";
constexpr std::string_view kSecretWords = "secret password passwd pwd token credential accesskey";
// In a key that Apache lacks, these too.
constexpr std::string_view kSuspectWords =
    "key pass auth user private cert signature salt jaas licen socks header";
constexpr size_t kLongestKey = 100;

bool IsApaches(std::string_view key) {
  using enum broker::Version;
  return FindConfKey(key, k5) || FindConfKey(key, k4_9) || FindNameserverKey(key, k5) ||
         FindControllerKey(key, k5);
}

// A word of five letters or more may have a slip in it.
bool HasWord(std::string_view text, std::string_view word) {
  if (word.size() < 5) return text.find(word) != text.npos;
  for (size_t at = 0; at < text.size(); ++at) {
    for (const size_t size : {word.size() - 1, word.size(), word.size() + 1}) {
      if (Distance(text.substr(at, size), word) <= 1) return true;
    }
  }
  return false;
}

bool SoundsSecret(std::string_view key) {
  const std::string text = Fold(key.substr(0, kLongestKey));
  const auto is_in = [&](std::string_view word) { return HasWord(text, word); };
  const std::string_view last = std::string_view(text).substr(text.find_last_of(".-") + 1);
  const bool is_short_for_key =
      last == "ak" || last == "sk" ||
      std::ranges::any_of(Words("Ak Sk AK SK"), [&](auto end) { return key.ends_with(end); });
  // The file may be in any encoding, so text that is not ASCII may be any word.
  const bool is_foreign = std::ranges::none_of(key, absl::ascii_isalpha) &&
                          !std::ranges::all_of(key, absl::ascii_isascii);
  return std::ranges::any_of(Words(kSecretWords), is_in) ||
         std::ranges::any_of(Words(kSuspectWords), is_in) || is_short_for_key || is_foreign;
}

// As when a comment or a continued line holds one, or a URL has one before its host.
bool HoldsSecret(std::string_view value) {
  const std::string text = Fold(value);
  const auto is_set = [&](std::string_view word) {
    const size_t at = text.find(Fold(word));
    return at != text.npos && text.find_first_of("=: ", at) != text.npos;
  };
  const size_t user = text.find('@');
  return std::ranges::any_of(Words(kSecretWords), is_set) ||
         std::ranges::any_of(Words(kSecretKeys), is_set) || text.find("sk=") != text.npos ||
         (user != text.npos && text.find(':') < user);
}

}  // namespace

broker::ConfLine Redacted(broker::ConfLine line) {
  const bool known = IsApaches(line.key);
  // A member of a JSON value that was meant to go on from the line before.
  const bool is_fragment = line.key.starts_with('"') && !line.written.empty();
  const bool is_secret = known ? std::ranges::count(Words(kSecretKeys), line.key) > 0
                               : is_fragment || SoundsSecret(line.key);
  if (is_secret ? !line.effective.empty() : HoldsSecret(line.effective)) line.effective = kHidden;
  if (!is_secret && !HoldsSecret(line.written)) return line;
  line.written = kHidden;
  // With a separator that Java does not know, the value is part of the key.
  const auto end = std::ranges::find_if(line.key, [](char letter) {
    return !absl::ascii_isalnum(letter) && std::string_view("._-\"{").find(letter) > 4;
  });
  line.key.erase(end, line.key.end());
  return line;
}

std::string SurpriseOf(const broker::ConfLine& line) {
  if (line.status == broker::ConfStatus::kUnsupported) return "is not supported: " + line.reason;
  if (line.status != broker::ConfStatus::kMisread) return "";
  if (line.effective == line.written) return "is taken by Apache as it stands: " + line.reason;
  return fmt::format("is read by Apache as {}: {}",
                     line.effective.empty() ? "its default" : Quote(line.effective), line.reason);
}

}  // namespace hotfire::scenarios
