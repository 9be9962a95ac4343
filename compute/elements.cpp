#include "compute/elements.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compute/budget.hpp"
#include "compute/half.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

// Calls `body` with a value of the C++ type that stores `type`.
template <class Body>
auto with_storage_type(DataType type, const Body& body) {
  switch (type) {
    case DataType::F32: return body(float{});
    case DataType::F16: return body(Half{});
    case DataType::BF16: return body(BFloat16{});
    case DataType::F64: return body(double{});
    case DataType::I8: return body(std::int8_t{});
    case DataType::U8: return body(std::uint8_t{});
    case DataType::I16: return body(std::int16_t{});
    case DataType::U16: return body(std::uint16_t{});
    case DataType::I32: return body(std::int32_t{});
    case DataType::U32: return body(std::uint32_t{});
    case DataType::I64: return body(std::int64_t{});
    case DataType::U64: return body(std::uint64_t{});
    case DataType::BOOL: break;
  }
  return body(std::uint8_t{});
}

template <class T>
T narrow(double number) {
  if constexpr (std::is_same_v<T, Half>) {
    return to_half(static_cast<float>(number));
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return to_bfloat16(static_cast<float>(number));
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(number);
  } else {
    using Limits = std::numeric_limits<T>;
    if (std::isnan(number)) return 0;
    if (number <= static_cast<double>(Limits::min())) return Limits::min();
    if (number >= static_cast<double>(Limits::max())) return Limits::max();
    return static_cast<T>(std::nearbyint(number));
  }
}

std::size_t channel_of(const Quantization& quantization, const Dims& index) {
  return quantization.channels() > 1 ? index[quantization.axis()] : 0;
}

// A view that repeats one element may be vast.
void spend_on_each_of(const TensorInfo& info) {
  constexpr double kStepsPerElement = 8;
  spend_work(kStepsPerElement * static_cast<double>(info.count()));
}

}  // namespace

double load_number(const void* element, DataType type) {
  return with_storage_type(type, [&]<class T>(T value) {
    std::memcpy(&value, element, sizeof value);
    if constexpr (std::is_class_v<T>) {
      return static_cast<double>(to_float(value));
    } else {
      return static_cast<double>(value);
    }
  });
}

void store_number(void* element, DataType type, double number) {
  if (type == DataType::BOOL) number = number != 0 ? 1 : 0;
  with_storage_type(type, [&]<class T>(T value) {
    value = narrow<T>(number);
    std::memcpy(element, &value, sizeof value);
  });
}

double real_at(const TensorView& view, const Dims& index) {
  const double number = load_number(address_of(view, index), view.info.type);
  const Quantization& quantization = view.info.quantization;
  if (!quantization) return number;
  const std::size_t channel = channel_of(quantization, index);
  return quantization.scale(channel) * (number - quantization.zero_point(channel));
}

void store_real(const TensorView& view, const Dims& index, double real) {
  if (const Quantization& quantization = view.info.quantization) {
    const std::size_t channel = channel_of(quantization, index);
    const float steps = static_cast<float>(real) / quantization.scale(channel);
    real = (std::isnan(steps) ? 0.0 : std::nearbyint(steps)) + quantization.zero_point(channel);
  }
  store_number(address_of(view, index), view.info.type, real);
}

void copy_elements(const TensorView& from, const TensorView& to) {
  if (from.info.count() > 0 && from.info.is_dense() && from.info.same_layout(to.info)) {
    std::memcpy(to.data, from.data, from.info.bytes());
    return;
  }
  const std::size_t size = size_of(from.info.type);
  spend_on_each_of(from.info);
  for_each_index(from.info.shape, [&](const Dims& index) {
    std::memcpy(address_of(to, index), address_of(from, index), size);
  });
}

TensorView broadcast_to(const TensorView& view, const Shape& shape) {
  TensorView result = view;
  result.info.strides = broadcast_strides(view.info, shape);
  result.info.shape = shape;
  return result;
}

std::vector<double> to_reals(const TensorView& view) {
  require_room_for(view.info.count() * sizeof(double));
  spend_on_each_of(view.info);
  std::vector<double> reals;
  reals.reserve(view.info.count());
  for_each_index(view.info.shape,
                 [&](const Dims& index) { reals.push_back(real_at(view, index)); });
  return reals;
}

void store_reals(std::span<const double> reals, const TensorView& view) {
  require(std::ssize(reals) == view.info.count(), "{} values do not fill {}", reals.size(),
          view.info);
  auto next = reals.begin();
  for_each_index(view.info.shape, [&](const Dims& index) { store_real(view, index, *next++); });
}

double relative_error(const TensorView& result, const TensorView& expected) {
  if (result.info.shape != expected.info.shape) return INFINITY;
  double difference = 0;
  double magnitude = 0;
  for_each_index(expected.info.shape, [&](const Dims& index) {
    const double found = real_at(result, index);
    const double wanted = real_at(expected, index);
    if (std::isfinite(found) && std::isfinite(wanted)) {
      difference = std::max(difference, std::abs(found - wanted));
      magnitude = std::max(magnitude, std::abs(wanted));
    } else if (found != wanted && !(std::isnan(found) && std::isnan(wanted))) {
      difference = INFINITY;
    }
  });
  return difference == 0 ? 0 : difference / magnitude;
}

}  // namespace weft
