// What the command line says about a model's inputs.
#pragma once

#include <weft/import.hpp>

#include "graph/command/options.hpp"

namespace weft::command {

// The two sides of NAME=PATH, as `option` was given it. A model's only input needs no name.
std::pair<const Port&, std::string> port_and_path(const std::string& text,
                                                  const std::vector<Port>& ports,
                                                  std::string_view option = "--input");

// A .npy file as it is, or an image in the shape that `import` or else the model gives the input.
Tensor read_file(const std::string& path, const Port& port, const ImportedModel& model,
                 const ImageOptions& images, const ImportOptions& import);

// Throws if an option for images would go unused.
void check_image_options(const ImageOptions& options, bool has_images);

// What --shape says.
ImportOptions given_shapes(const Options& options);

// The inputs' shapes, and their files as examples. Throws if one has no file and `all` must.
ImportOptions read_inputs(const Options& options, const ImportedModel& model, bool all);

// The input's file, or else seeded values.
Tensor values_of(const Port& input, const ImportOptions& import);

}  // namespace weft::command
