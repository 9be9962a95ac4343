// Images as the inputs of a model.
#pragma once

#include <weft/model.hpp>

#include "graph/command/options.hpp"

namespace weft::command {

// Whether a file is to be read as an image, and not as NumPy's.
bool is_image_path(const std::string& path);

// An image file, brought to the type and shape of `input`; an open axis takes the image's extent.
// Where the shape allows both, `channels_last` says where the channels lie.
Tensor image_input(const std::string& path, const Port& input, bool channels_last,
                   const ImageOptions& options);

}  // namespace weft::command
