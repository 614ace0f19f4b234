// What a template leaves in a conf file until it is rendered.
#pragma once

#include <string_view>

namespace hotfire::broker {

// As in ${ROLE}, $ROLE, {{ .Role }}, %ROLE%, @ROLE@, __ROLE__, <role> and REPLACE_IT, or the key's
// own name in capitals.
bool IsPlaceholder(std::string_view key, std::string_view value);

// Whether a line that begins so is a template's own, such as {{- if .Sync }}.
bool IsDirective(std::string_view key);

}  // namespace hotfire::broker
