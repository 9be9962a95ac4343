#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {

Translators indexing_translators() { return {}; }

}  // namespace weft::onnx
