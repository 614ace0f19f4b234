// Probes and fault points: named places in node code. Each enters a catalogue when the program
// loads, so that a sweep can list the ones that it never reached.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace hotfire::sim {

enum class SiteKind { kProbe, kFaultPoint };

struct Site {
  std::string_view name;
  SiteKind kind;
  uint64_t hash;   // Of the name.
  uint32_t index;  // In AllSites(). It depends on link order, so it must never steer a run.
};

// Every site in this program.
std::span<const Site> AllSites();

// Null if this program has no such site.
const Site* FindSite(std::string_view name, SiteKind kind);

// A string literal as a template argument.
template <size_t Size>
struct SiteName {
  explicit(false) constexpr SiteName(const char (&text)[Size]) {
    std::copy_n(text, Size, letters.begin());
  }
  constexpr std::string_view view() const { return {letters.data(), Size - 1}; }

  std::array<char, Size> letters{};
};

namespace internal {

Site RegisterSite(std::string_view name, SiteKind kind);

template <SiteName Name, SiteKind Kind>
inline const Site kSite = RegisterSite(Name.view(), Kind);  // NOLINT(bugprone-throwing-*)

}  // namespace internal
}  // namespace hotfire::sim
