// What the JSON summaries of a sweep and of an audit share.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "hotfire/reports/report.h"

namespace hotfire::reports {

using Json = nlohmann::ordered_json;

inline constexpr int kJsonFormat = 1;

// A file's name or text, or a crashing run's output, need not be UTF-8.
inline std::string Dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

template <typename Item, typename Describe>
Json ListOf(const std::vector<Item>& items, Describe describe) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(describe(item));
  return list;
}

inline Json DescribeCounts(const model::Counts& counts) {
  Json json;
  for (const auto& [name, member] : model::kCountFields) json[std::string(name)] = counts.*member;
  return json;
}

// Its seed, its repro file and its first problem.
inline Json Outline(const Failure& failure) {
  const Problem& first = failure.problems.at(0);
  return {{"seed", failure.seed},
          {"invariant", first.invariant},
          {"repro", failure.repro},
          {"what", first.what},
          {"cause", first.cause}};
}

}  // namespace hotfire::reports
