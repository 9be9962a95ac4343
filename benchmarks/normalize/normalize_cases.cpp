#include <weft/operators/batch_norm.hpp>
#include <weft/operators/lrn.hpp>
#include <weft/operators/softmax.hpp>

#include "benchmarks/support/case.hpp"

namespace weft::bench {
namespace {

// `parameters` is the number of per-channel inputs after the first.
Case normalize_case(const std::string& name, const AnyOperator& op, const Shape& shape,
                    bool channels_last = false, int parameters = 0) {
  const auto layout = channels_last ? &TensorInfo::channels_last : &TensorInfo::row_major;
  const auto inputs = [=](Random& random) {
    std::vector tensors{random.tensor((TensorInfo(DataType::F32, shape).*layout)(), -8, 8)};
    for (int i = 0; i < parameters; ++i) {
      tensors.push_back(random.tensor({DataType::F32, {shape[1]}}, 0.5, 2));
    }
    return tensors;
  };
  return {name + "/" + to_string(shape) + (channels_last ? "/nhwc" : ""),
          op,
          inputs,
          Bound::COPY,
          {.output_layout = layout}};
}

}  // namespace

std::vector<Case> cases() {
  std::vector<Case> all;
  for (const Shape& shape : {Shape{1, 1000}, Shape{8732, 21}, Shape{12, 197, 197}, Shape{4, 50257},
                             Shape{32768, 1024}}) {
    all.push_back(normalize_case("softmax", Softmax{}, shape));
  }
  all.push_back(normalize_case("log_softmax", Softmax{.log = true}, {12, 197, 197}));
  for (const Shape& shape :
       {Shape{1, 21, 257, 257}, Shape{32, 21, 257, 257}, Shape{1, 1000, 13, 13}}) {
    all.push_back(normalize_case("softmax_channels", Softmax{1}, shape));
  }
  for (const bool nhwc : {false, true}) {
    for (const Shape& shape : {Shape{1, 96, 55, 55}, Shape{64, 96, 55, 55}}) {
      all.push_back(normalize_case("lrn", Lrn{}, shape, nhwc));
    }
    all.push_back(normalize_case("lrn_any_beta", Lrn{.beta = 0.6F}, {1, 96, 55, 55}, nhwc));
    for (const Shape& shape : {Shape{1, 512, 7, 7}, Shape{1, 64, 56, 56}, Shape{32, 256, 56, 56}}) {
      all.push_back(normalize_case("batch_norm", BatchNorm{}, shape, nhwc, 4));
    }
  }
  return all;
}

}  // namespace weft::bench
