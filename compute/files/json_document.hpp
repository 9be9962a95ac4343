#pragma once

#include <nlohmann/json.hpp>

#include <string_view>

namespace weft {

// Parsed JSON that can be dropped when memory has run out. The library's own destructor allocates
// for a list or an object that is not empty, and would then end the process.
class JsonDocument {
 public:
  JsonDocument(const JsonDocument&) = delete;
  JsonDocument& operator=(const JsonDocument&) = delete;
  // It parses in place, since `json::parse` would drop a partial result itself.
  explicit JsonDocument(std::string_view text) : JsonDocument() {
    using Input = nlohmann::detail::iterator_input_adapter<const char*>;
    nlohmann::detail::parser<nlohmann::json, Input>({text.begin(), text.end()}, nullptr, false)
        .parse(true, root_);
  }
  ~JsonDocument() { empty_out(root_, kMostLevels); }

  // Neither a list nor an object, if the text is not JSON.
  const nlohmann::json& root() const { return root_; }

 private:
  static constexpr int kMostLevels = 64;  // Spares the stack; no real file has more.

  JsonDocument() = default;

  static void empty_out(nlohmann::json& value, int levels) {
    if (!value.is_structured() || levels == 0) return;
    for (nlohmann::json& item : value) empty_out(item, levels - 1);
    value.clear();
  }

  nlohmann::json root_;
};

}  // namespace weft
