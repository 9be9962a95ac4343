// What a product of 8-bit codes needs besides its geometry. codes.cl mirrors the structs.
#pragma once

#include <array>
#include <vector>

#include <weft/opencl_kernel.hpp>

#include "kernels_cl/dense/handle.hpp"
#include "kernels_cl/dense/product.hpp"

namespace weft::opencl::dense {

struct StepRounding {
  std::int32_t zero_point = 0;
  float low = 0;  // The least and the greatest code, less the zero point.
  float high = 0;
};

// The kernels read the residual and the weights as bytes. A flip makes signed ones unsigned, and
// their zero points count in the same way.
struct Rules {
  std::int32_t x_zero_point = 0;
  StepRounding product = {};
  StepRounding with_residual = {};
  float product_factor = 0;
  float residual_factor = 0;
  std::int32_t residual_flip = 0;
  std::int32_t residual_zero_point = 0;
  std::int32_t weight_flip = 0;
  std::uint32_t has_residual = 0;
  std::uint32_t has_lookup = 0;
  std::uint32_t gives_floats = 0;
  std::uint32_t pitch = 0;
  // Whether the steps are kept from 0 to 255, as after most ReLUs, and nothing follows.
  std::uint32_t only_saturates = 0;
};

inline constexpr std::int32_t kSignFlip = 128;

struct Coding {
  Rules rules = {};
  // Each has one entry for all output channels, or one for each.
  std::vector<float> factors = {};
  std::vector<std::int32_t> weight_zero_points = {kSignFlip};
  std::array<std::uint8_t, 256> lookup = {};

  // Whether the weights less their zero points are signed bytes.
  bool is_symmetric() const { return weight_zero_points == std::vector{kSignFlip}; }
};

// Floats have the default.
inline Rules rules_of(const Problem& problem) {
  return problem.coding ? problem.coding->rules : Rules{};
}

// The entry of `Coding` for a column, counted over all matrices.
template <class T>
T for_column(const std::vector<T>& entries, std::int64_t column) {
  return entries[column % std::ssize(entries)];
}

// A problem's coding on the device. Floats have none.
class DeviceCoding {
 public:
  // `column_sums`, of the weights, are for the steps that leave x its zero point.
  DeviceCoding(const Problem& problem, const Device& device,
               std::span<const std::uint32_t> column_sums = {});

  // Launches a kernel whose last parameters are CODING_PARAMETERS.
  template <class... Arguments>
  void launch(Kernel& kernel, const Invocation& call, const Grid& grid,
              const Arguments&... arguments) const {
    if (table_.bytes() == 0) return kernel.launch(call, grid, arguments...);
    kernel.launch(call, grid, arguments..., rules_, open(table_));
  }

  const Rules& rules() const { return rules_; }
  Handle table() const { return open(table_); }

 private:
  Rules rules_;
  Memory table_;
};

// Those of the products that share a launch.
using ChainRules = std::array<Rules, 3>;

// The same for products in a chain, whose columns' numbers lie elsewhere. A pool's entry is null,
// as are all for floats.
class ChainCoding {
 public:
  ChainCoding(std::initializer_list<const Coding*> links, const Device& device);

  // Launches a kernel whose last parameters are CHAIN_PARAMETERS.
  template <class... Arguments>
  void launch(Kernel& kernel, const Invocation& call, const Grid& grid,
              const Arguments&... arguments) const {
    if (tables_.bytes() == 0) return kernel.launch(call, grid, arguments...);
    kernel.launch(call, grid, arguments..., rules_, open(tables_));
  }

 private:
  ChainRules rules_;
  Memory tables_;
};

}  // namespace weft::opencl::dense
