#include "hotfire/sim/runtime/site.h"

#include <vector>

#include "hotfire/sim/runtime/random.h"

namespace hotfire::sim {
namespace {

std::vector<Site>& Catalogue() {
  static std::vector<Site> sites;
  return sites;
}

}  // namespace

std::span<const Site> AllSites() { return Catalogue(); }

const Site* FindSite(std::string_view name, SiteKind kind) {
  for (const Site& site : Catalogue()) {
    if (site.name == name && site.kind == kind) return &site;
  }
  return nullptr;
}

Site internal::RegisterSite(std::string_view name, SiteKind kind) {
  const auto index = static_cast<uint32_t>(Catalogue().size());
  return Catalogue().emplace_back(Site{name, kind, HashName(name), index});
}

}  // namespace hotfire::sim
