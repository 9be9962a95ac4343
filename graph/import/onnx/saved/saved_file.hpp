#pragma once

#include <functional>

#include "graph/import/model_file.hpp"
#include "graph/import/onnx/proto.hpp"

namespace weft::onnx {

using FileMaker = std::function<std::shared_ptr<ModelFile>(ModelProto)>;

// `make(model)`, and if Weft saved the file, all that its notes say. `model` was parsed from
// `bytes`. Throws if a later release saved it.
std::shared_ptr<ModelFile> with_notes(std::string_view bytes, ModelProto model,
                                      const FileMaker& make);

}  // namespace weft::onnx
