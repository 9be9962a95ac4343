// One TFLite operator, as its translator sees it.
#pragma once

#include <functional>
#include <map>

#include <weft/state.hpp>

#include "graph/import/tflite/contents.hpp"
#include "graph/import/unsupported.hpp"

namespace weft::tflite {

using Values = std::vector<Value>;

struct Operator {
  Values inputs;
  std::vector<TensorRecord> declared_inputs;
  std::vector<TensorRecord> declared_outputs;
  Table options;
  std::string_view custom_options;
  std::shared_ptr<const MappedFile> file;
  int depth;                                 // How many operators it is called through.
  std::map<std::size_t, State> states = {};  // By input, for the variables of the file.
  std::vector<int> fields_read = {};

  // Throws if it is left out.
  const Value& input(std::size_t index) const;
  Value optional_input(std::size_t index) const {
    return index < inputs.size() ? inputs[index] : Value{};
  }
  DataType output_type(std::size_t index = 0) const;

  // The values of an input that `Translator::parameters` lists, or that is a constant.
  std::vector<std::int64_t> integers(std::size_t index) const;
  Dims dims(std::size_t index) const { return Dims(integers(index)); }
  std::int64_t integer(std::size_t index) const;
  double real(std::size_t index) const;

  // Fields of the options, by their positions in TFLite's schema. Each that the file sets must be
  // read or ignored.
  template <class T>
  T option(int field, T otherwise = {}) {
    ignore({field});
    return options.scalar(field, otherwise);
  }
  std::int64_t number(int field, std::int32_t otherwise = 0) { return option(field, otherwise); }
  bool flag(int field, bool otherwise = false) {
    return option<std::uint8_t>(field, otherwise) != 0;
  }
  Dims list(int field);
  // An enumerator, of which Weft knows the first `count`.
  int choice(int field, std::string_view what, int count);
  // The fused activation that this field names.
  std::function<Value(const Value&)> activation(int field);
  Value activated(int field, const Value& x) { return activation(field)(x); }
  void ignore(std::initializer_list<int> fields);
  void require_all_options_read() const;
};

// What a translator is given in place of quantised and complex tensors.
enum class Takes : std::uint8_t {
  REALS,     // Dequantised values; its results are quantised as the file declares.
  ELEMENTS,  // It only moves them: codes if all have one meaning, and each complex part in turn.
  CODES,     // Quantised tensors as they are.
  FACTORS,   // As REALS, but codes if the result is plain integers.
  COMPLEX,   // As REALS, and complex tensors with their last axis.
};

struct Translator {
  std::function<Values(Operator&)> translate;
  Takes takes = Takes::REALS;
  std::vector<std::size_t> parameters = {};  // The inputs whose values it reads: shapes, axes...

  // The same with these `parameters`.
  Translator reading(std::initializer_list<std::size_t> inputs) const;
};

using Translators = std::map<std::string, Translator, std::less<>>;

// A translator of one result.
Translator single(std::function<Value(Operator&)> translate, Takes takes = Takes::REALS);

Translators arithmetic_translators();
Translators control_translators();
Translators detection_translators();
Translators indexing_translators();
Translators network_translators();
Translators recurrent_translators();
Translators reduction_translators();
Translators shape_translators();
Translators slice_translators();
Translators spectrum_translators();

// TFLite's images are [N, spatial..., C] and Weft's [N, C, spatial...]; both directions are views.
Value channels_first(const Value& x, int spatial_axes = 2);
Value channels_last(const Value& x);

}  // namespace weft::tflite
