#pragma once

#include <functional>
#include <string>

#include "kernels_neon/dense/conv_geometry.hpp"

namespace weft::cpu {

// A way to convolve elements of `T`. Its engine is made once the layouts have been accepted.
template <class T, class... Extra>
struct ConvAlgorithm {
  ConvolutionMethod method;
  std::string name;
  bool reads_planes;
  std::function<std::unique_ptr<const IEngineOf<T>>(const ConvGeometry&, Extra..., const Device&)>
      make_engine;
  Precision precision = Precision::F32;

  void settle(bool has_residual, Signature& signature) const {
    signature.convolution = method;
    settle_layouts(has_residual, reads_planes, signature);
  }
};

}  // namespace weft::cpu
