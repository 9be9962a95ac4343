#include "compute/detection/rules.hpp"

#include <cmath>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft::detection {
namespace {

void require_real_values(const TensorInfo& tensor, std::string_view role) {
  require(is_float(tensor.type) || tensor.quantization,
          "{} has type {} and no scale; expected floats or quantised codes", role, tensor.type);
  require_one_scale(tensor.quantization, role);
}

}  // namespace

void require_prediction_type(const TensorInfo& tensor, std::string_view role) {
  using enum DataType;
  require_type(tensor, role, {F32, F16, U8, I8});
  require_real_values(tensor, role);
}

void require_box_type(const TensorInfo& tensor, std::string_view role) {
  using enum DataType;
  require_type(tensor, role, {F32, F16, U16, I16, U8, I8});
  require_real_values(tensor, role);
}

void require_positive(float value, std::string_view role) {
  require(std::isfinite(value) && value > 0, "{} is {}; expected a positive, finite number", role,
          value);
}

void require_limit(std::int64_t limit, std::string_view role) {
  require(limit >= 0, "{} is {}; expected 0 or more", role, limit);
}

void require_image(const Dims& image) {
  require(image.rank() == 2 && image[0] > 0 && image[1] > 0,
          "image is {}; expected a positive height and width", image);
}

}  // namespace weft::detection
