#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {

const Translators& translators() {
  static const Translators all = [] {
    Translators merged = activation_translators();
    merged.merge(arithmetic_translators());
    merged.merge(conversion_translators());
    merged.merge(dense_translators());
    merged.merge(indexing_translators());
    merged.merge(logic_translators());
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
