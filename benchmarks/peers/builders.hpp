// The graphs that compare.py can ask for, by name.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <weft/weft.hpp>

namespace weft::peers {

// A case's attributes: numbers, booleans, lists of them, and texts. A missing one throws.
struct Attributes {
  std::map<std::string, std::vector<double>> lists;
  std::map<std::string, std::string> texts;

  bool has(const std::string& name) const { return lists.contains(name) || texts.contains(name); }
  float real(const std::string& name) const { return static_cast<float>(lists.at(name).at(0)); }
  std::int64_t integer(const std::string& name) const { return dims(name)[0]; }
  bool flag(const std::string& name) const { return integer(name) != 0; }
  const std::string& text(const std::string& name) const { return texts.at(name); }
  std::vector<float> reals(const std::string& name) const {
    return {lists.at(name).begin(), lists.at(name).end()};
  }
  Dims dims(const std::string& name) const {
    return Dims(std::vector<std::int64_t>(lists.at(name).begin(), lists.at(name).end()));
  }
};

struct Output {
  Output(Value value, Value count = {}) : value(std::move(value)), count(std::move(count)) {}

  Value value;
  Value count;
};

using Inputs = std::vector<Value>;
using Outputs = std::vector<Output>;
using Builders = std::map<std::string, std::function<Outputs(const Inputs&, const Attributes&)>>;

// Each file of this folder that has a Python twin becomes one module, and defines this.
Builders builders();

}  // namespace weft::peers
