// One TFLite operator, as its translator sees it.
#pragma once

#include <functional>
#include <map>

#include <weft/value.hpp>

#include "graph/import/tflite/table.hpp"

namespace weft::tflite {

using Values = std::vector<Value>;

struct Operator {
  Values inputs;
  std::vector<TensorInfo> outputs;  // As the file declares them.
  Table options;

  // Throws if it is left out.
  const Value& input(std::size_t index) const;
  Value optional_input(std::size_t index) const {
    return index < inputs.size() ? inputs[index] : Value{};
  }
  // The values of a constant input.
  std::vector<std::int64_t> integers(std::size_t index) const;
  Dims dims(std::size_t index) const { return Dims(integers(index)); }
  std::int64_t integer(std::size_t index) const;

  // Fields of the options.
  std::int64_t number(int field, std::int32_t otherwise = 0) const {
    return options.scalar(field, otherwise);
  }
  int enumerator(int field) const { return options.scalar<std::uint8_t>(field); }
  bool flag(int field) const { return enumerator(field) != 0; }
  // Applies the fused activation that this field names.
  Value activated(int field, const Value& x) const;
};

struct Translator {
  std::function<Values(const Operator&)> translate;
  // Whether it can take quantised codes as they are. Otherwise it gets reals, and its results are
  // quantised as the file declares.
  bool moves_codes = false;
};

using Translators = std::map<std::string, Translator, std::less<>>;

// A translator of one result.
Translator single(std::function<Value(const Operator&)> translate, bool moves_codes = false);

Translators neural_translators();
Translators shape_translators();

// TFLite's images are [N, H, W, C] and Weft's [N, C, H, W]; both directions are views.
Value channels_first(const Value& x);
Value channels_last(const Value& x);

}  // namespace weft::tflite
