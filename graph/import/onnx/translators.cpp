#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {

const Translators& translators() {
  static const Translators all = [] {
    Translators merged = activation_translators();
    merged.merge(arithmetic_translators());
    merged.merge(attention_translators());
    merged.merge(contributed_translators());
    merged.merge(conv_transpose_translators());
    merged.merge(conversion_translators());
    merged.merge(dense_translators());
    merged.merge(detection_translators());
    merged.merge(fourier_translators());
    merged.merge(indexing_translators());
    merged.merge(logic_translators());
    merged.merge(normalization_translators());
    merged.merge(own_translators());
    merged.merge(pooling_translators());
    merged.merge(recurrent_translators());
    merged.merge(reduction_translators());
    merged.merge(resize_translators());
    merged.merge(shape_translators());
    return merged;
  }();
  return all;
}

}  // namespace weft::onnx
