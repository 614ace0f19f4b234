#include "hotfire/scenarios/plan/document.h"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>

#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/slips.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/units.h"

namespace hotfire::scenarios {
namespace {

using Kind = Value::Kind;

int LineOf(const YAML::Mark& mark) { return std::max(mark.line, 0) + 1; }

// Builds the tree from the parser's events, which unlike YAML::Node show duplicate keys and let
// the limits apply before an alias is expanded.
class Builder final : public YAML::EventHandler {
 public:
  Value TakeRoot() { return std::move(root_); }

 private:
  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a stray comma the parser reports empty documents for ever.
    if (mark.pos == document_start_) throw Mistake{LineOf(mark), "not valid YAML: stray text"};
    document_start_ = mark.pos;
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Open(Kind::kEmpty, mark, "", anchor);
    Close();
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    if (!IsUtf8(text)) {
      throw Mistake{LineOf(mark), Quote(text) + " is not UTF-8; save the file as UTF-8"};
    }
    Open(Kind::kText, mark, tag, anchor).text = Trim(text);
    Close();
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw Mistake{LineOf(mark), "an alias is inside its own anchor"};
    Value& alias = Open(Kind::kEmpty, mark, "", YAML::NullAnchor);
    Count(found->second, LineOf(mark), open_.size());
    alias = found->second;
    alias.line = LineOf(mark);
    Close();
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Open(Kind::kList, mark, tag, anchor);
  }
  void OnSequenceEnd() override { Close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Open(Kind::kMap, mark, tag, anchor);
  }
  void OnMapEnd() override {
    Merge(open_.back());
    Close();
  }

  struct Unfinished {
    Value value;
    YAML::anchor_t anchor;
    std::optional<Value> key;  // In a map, the one whose value comes next.
    std::map<std::string, int> key_lines;
  };

  Value& Open(Kind kind, const YAML::Mark& mark, std::string_view tag, YAML::anchor_t anchor) {
    const Value value{.kind = kind, .line = LineOf(mark)};
    if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,2002:")) {
      value.Refuse("the YAML tag " + Quote(tag) + " has no meaning here");
    }
    if (open_.empty() && kind != Kind::kEmpty && root_.kind != Kind::kEmpty) {
      value.Refuse("a second YAML document starts here; keep one scenario in each file");
    }
    Count(value, value.line, open_.size() + 1);
    return open_.emplace_back(Unfinished{value, anchor}).value;
  }

  void Count(const Value& value, int line, size_t depth) {
    text_bytes_ += value.key.size() + value.text.size();
    if (++values_ > limits::kValues || text_bytes_ > limits::kTextBytes) {
      throw Mistake{line, fmt::format("more than the limit of {} values or {}, aliases expanded",
                                      limits::kValues, FormatBytes(limits::kTextBytes))};
    }
    if (depth > limits::kNesting) {
      throw Mistake{line, fmt::format("nested deeper than the limit of {}", limits::kNesting)};
    }
    for (const Value& item : value.items) Count(item, line, depth + 1);
  }

  void Close() {
    Unfinished done = std::move(open_.back());
    open_.pop_back();
    if (done.anchor != YAML::NullAnchor) anchors_[done.anchor] = done.value;
    if (open_.empty()) {
      if (done.value.kind != Kind::kEmpty) root_ = std::move(done.value);
      return;
    }
    Unfinished& parent = open_.back();
    if (parent.value.kind == Kind::kList) {
      parent.value.items.push_back(std::move(done.value));
    } else if (parent.key) {
      done.value.key = std::move(parent.key->text);
      done.value.line = parent.key->line;
      parent.key.reset();
      NameItems(done.value);
      parent.value.items.push_back(std::move(done.value));
    } else {
      CheckKey(parent, done.value);
      parent.key = std::move(done.value);
    }
  }

  // Lets a message about an item of a list say which list.
  static void NameItems(Value& list) {
    constexpr size_t kLongest = 32;
    if (list.kind != Kind::kList) return;
    for (Value& item : list.items) {
      item.key = list.key.substr(0, kLongest);
      NameItems(item);
    }
  }

  static void CheckKey(Unfinished& map, const Value& key) {
    if (key.kind != Kind::kText) key.Refuse("expected a name as the key");
    if (const auto [first, added] = map.key_lines.emplace(key.text, key.line); !added) {
      key.Refuse(
          fmt::format("duplicate key {}, first given on line {}", Quote(key.text), first->second));
    }
  }

  // A map's own keys win over merged ones, and an earlier merged map over a later one.
  static void Merge(Unfinished& map) {
    std::vector<Value>& items = map.value.items;
    const auto found = std::ranges::find(items, "<<", &Value::key);
    if (found == items.end()) return;
    const std::vector<Value> sources =
        found->kind == Kind::kList ? found->items : std::vector{*found};
    std::vector<Value> merged;
    for (const Value& source : sources) {
      if (source.kind != Kind::kMap) source.Refuse("<< merges a map, or a list of maps");
      for (const Value& item : source.items) {
        if (map.key_lines.emplace(item.key, item.line).second) merged.push_back(item);
      }
    }
    items.erase(found);
    items.insert(items.begin(), merged.begin(), merged.end());
  }

  std::vector<Unfinished> open_;
  std::map<YAML::anchor_t, Value> anchors_;
  Value root_;
  int document_start_ = -1;
  uint64_t values_ = 0;
  uint64_t text_bytes_ = 0;
};

// yaml-cpp takes a quote that is never closed for a string to the end of the file, unless the file
// ends in the middle of a line. The NUL is for UTF-16.
std::string_view WithoutFinalLineBreaks(std::string_view yaml) {
  const size_t last = yaml.find_last_not_of(std::string_view(" \t\r\n\0", 5));
  return yaml.substr(0, yaml.find_first_of("\r\n", last + 1));
}

}  // namespace

const Value* Value::Find(std::string_view name) const {
  if (kind != Kind::kMap) return nullptr;
  const auto found = std::ranges::find(items, name, &Value::key);
  return found == items.end() ? nullptr : &*found;
}

Value ReadDocument(std::string_view yaml) {
  if (yaml.size() > limits::kFileBytes) {
    throw Mistake{1, "the file is larger than the limit of " + FormatBytes(limits::kFileBytes)};
  }
  std::istringstream stream{std::string(WithoutFinalLineBreaks(yaml))};
  Builder builder;
  try {
    for (YAML::Parser parser(stream); parser.HandleNextDocument(builder);) {
    }
  } catch (const YAML::Exception& error) {
    const int line = LineOf(error.mark);
    // Some of its messages end in a byte of the file.
    const std::string quoted = Quote(error.msg);
    const std::string cause = error.msg == YAML::ErrorMsg::EOF_IN_SCALAR
                                  ? "the file ends inside quotes"
                                  : quoted.substr(1, quoted.size() - 2);
    throw Mistake{line, "not valid YAML: " + cause + EarlierSlip(yaml, line)};
  }
  return builder.TakeRoot();
}

}  // namespace hotfire::scenarios
