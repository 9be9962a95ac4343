#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {

Translators resampling_translators() { return {}; }

}  // namespace weft::onnx
