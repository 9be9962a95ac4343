#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {

const Translators& translators() {
  static const Translators all = [] {
    Translators merged = arithmetic_translators();
    merged.merge(dense_translators());
    merged.merge(indexing_translators());
    merged.merge(normalization_translators());
    merged.merge(pooling_translators());
    merged.merge(reduction_translators());
    merged.merge(resampling_translators());
    merged.merge(shape_translators());
    return merged;
  }();
  return all;
}

}  // namespace weft::onnx
