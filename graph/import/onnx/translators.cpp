#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {

const Translators& translators() {
  static const Translators all = [] {
    Translators merged;
    for (const auto family :
         {activation_translators, arithmetic_translators, attention_translators,
          contributed_translators, conv_transpose_translators, conversion_translators,
          dense_translators, detection_translators, fourier_translators, indexing_translators,
          logic_translators, normalization_translators, own_translators, pooling_translators,
          recurrent_translators, reduction_translators, resize_translators, shape_translators}) {
      merged.merge(family());
    }
    return merged;
  }();
  return all;
}

}  // namespace weft::onnx
