#include "graph/command/images/image_file.hpp"

#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <sstream>

#include <weft/error.hpp>

#include "graph/command/images/exif.hpp"

namespace weft::images {

namespace {

std::string contents_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("cannot read " + path + ": " + std::strerror(errno));
  std::ostringstream contents;
  contents << file.rdbuf();
  return std::move(contents).str();
}

// Where stored pixels lie in the upright picture.
struct Walk {
  std::int64_t height;
  std::int64_t width;
  std::int64_t first;  // The stored pixel at the top left.
  std::int64_t down;
  std::int64_t right;
};

Walk upright(std::int64_t height, std::int64_t width, int orientation) {
  Walk walk{height, width, 0, width, 1};
  if (orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8) {
    walk.first += width - 1;
    walk.right = -1;
  }
  if (orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7) {
    walk.first += (height - 1) * width;
    walk.down = -width;
  }
  return orientation >= 5 ? Walk{width, height, walk.first, walk.right, walk.down} : walk;
}

}  // namespace

Tensor read_image(const std::string& path) {
  const std::string file = contents_of(path);
  int width = 0;
  int height = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> rgba(
      stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(file.data()),
                            static_cast<int>(std::min<std::size_t>(file.size(), INT32_MAX)), &width,
                            &height, nullptr, 4),
      stbi_image_free);
  if (!rgba) throw Error("cannot read " + path + " as JPEG, PNG or BMP: " + stbi_failure_reason());

  const Walk walk = upright(height, width, exif_orientation(file));
  Tensor image(TensorInfo(DataType::F32, {1, 3, walk.height, walk.width}).channels_last());
  auto next = image.elements<float>().begin();
  for (std::int64_t y = 0; y < walk.height; ++y) {
    for (std::int64_t x = 0; x < walk.width; ++x) {
      const stbi_uc* pixel = rgba.get() + 4 * (walk.first + y * walk.down + x * walk.right);
      const float opacity = pixel[3] / 255.0F;
      for (int c = 0; c < 3; ++c) *next++ = pixel[c] / 255.0F * opacity + (1 - opacity);
    }
  }
  return image;
}

void write_png(const std::string& path, const TensorView& image) {
  const Strides& strides = image.info.strides;
  const auto height = static_cast<int>(image.info.shape[2]);
  const auto width = static_cast<int>(image.info.shape[3]);
  std::vector<stbi_uc> rgb;
  rgb.reserve(image.info.count());
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const float* pixel = static_cast<const float*>(image.data) + y * strides[2] + x * strides[3];
      for (int c = 0; c < 3; ++c) {
        rgb.push_back(std::lround(255 * std::clamp(pixel[c * strides[1]], 0.0F, 1.0F)));
      }
    }
  }
  if (stbi_write_png(path.c_str(), width, height, 3, rgb.data(), 3 * width) == 0) {
    throw Error("cannot write " + path + ": " + std::strerror(errno));
  }
}

}  // namespace weft::images
