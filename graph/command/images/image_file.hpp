#pragma once

#include <string>

#include <weft/tensor.hpp>

namespace weft::images {

// A JPEG, PNG or BMP file as float32 [1, 3, H, W], RGB from 0 to 1, channels last. It is turned
// upright as its Exif tag says; grey is repeated, and what is transparent lies on white.
Tensor read_image(const std::string& path);

// Writes float32 [1, 3, H, W] of any layout, RGB from 0 to 1.
void write_png(const std::string& path, const TensorView& image);

}  // namespace weft::images
