#include "hotfire/reports/json_text.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace hotfire::reports {

JsonText& JsonText::Value(std::string_view text) {
  const auto is_plain = [](char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  };
  if (!std::ranges::all_of(text, is_plain)) {
    return Raw(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }
  Raw("\"");
  text_.append(text) += '"';
  return *this;
}

}  // namespace hotfire::reports
