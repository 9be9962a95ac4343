#pragma once

#include <map>

#include <weft/nodes/typed.hpp>

#include "graph/calibrate/calibrator.hpp"

namespace weft::calibrate {

// Adds the quantised graph's nodes, one of the scheme's at a time.
class Builder {
 public:
  Builder(const Scheme& scheme, const Parameters& parameters, GraphCopier copier)
      : scheme_(scheme), parameters_(parameters), copier_(std::move(copier)) {}

  void add(std::size_t node) {
    const NodeRecord& record = scheme_.network().nodes[node];
    const Role role = scheme_.role(node);
    Values inputs;
    for (const ValueId id : record.inputs) {
      const bool rounds = role == Role::FLOAT ? is_rounded(id) : scheme_[id].has_codes;
      inputs.push_back(rounds ? reals_from_codes(id, record) : copier_[id]);
    }
    if (role == Role::PRODUCT) {
      const ProductCodes& codes = parameters_.products.at(node);
      inputs = {inputs[0], dequantize(codes.weights)};
      if (codes.bias.data != nullptr) inputs.push_back(dequantize(codes.bias));
    }
    copier_.copy(record, inputs);
  }

  // The value as its integer readers see it, if it has any.
  Value result(ValueId id, const NodeRecord& reader) {
    return scheme_[id].has_codes ? reals_from_codes(id, reader) : copier_[id];
  }

  void finish() {
    for (const OutputRecord& output : scheme_.network().outputs) {
      const ValueId id = output.value;
      if (is_rounded(id)) copier_.set({id}, {result(id, *scheme_.source(id))});
    }
    copier_.finish();
  }

 private:
  // Whether the value exists only as codes.
  bool is_rounded(ValueId id) const {
    return scheme_[id].has_codes && scheme_.source_role(id) != Role::FLOAT;
  }

  // Each reader has a `dequantize` of its own, with its own hints.
  Value reals_from_codes(ValueId id, const NodeRecord& reader) {
    Value& codes = codes_[id];
    if (!codes) {
      const Quantization& scale = parameters_.scales.at(scheme_[id].leader);
      const NodeRecord& owner = scheme_.source(id) ? *scheme_.source(id) : reader;
      copier_.add_as(
          owner, [&] { codes = quantize(copier_[id], DataType::I8, scale); }, "/quantize");
    }
    Value reals;
    copier_.add_as(reader, [&] { reals = dequantize(codes); }, "/dequantize");
    return reals;
  }

  const Scheme& scheme_;
  const Parameters& parameters_;
  GraphCopier copier_;
  std::map<ValueId, Value> codes_;
};

}  // namespace weft::calibrate
