// The weights as the forms without matrix units read them: [matrix][panel][step][column in the
// panel], in their `packed_type`, with the last panel filled up with zeros.
#pragma once

#include <optional>

#include <weft/opencl_kernel.hpp>

#include "kernels_cl/dense/coding.hpp"

namespace weft::opencl::dense {

// Floats keep their type. Codes lose their zero points, which may take 16 bits; a byte dot takes
// four steps as one element.
DataType packed_type(const Problem& problem);

class PackedWeights {
 public:
  // Packs a constant now. `program` has the kernel that packs any other operand in each run.
  PackedWeights(const Problem& problem, std::int64_t panel, const Operand& operand,
                const Device& device, const Program& program);

  std::size_t scratch_bytes() const;

  // Where the packed weights are; enqueues their packing into `scratch` if they are not constant.
  Buffer prepare(const Invocation& call, Buffer scratch, const DeviceCoding& coding);

 private:
  // pack_weights.cl mirrors this.
  struct Packing {
    std::array<Divisor, kMaxRank - 1> extents;
    std::array<std::int32_t, kMaxRank - 1> strides = {};
    Divisor depth;
    Divisor panels;
    Divisor panel;
    std::uint32_t count = 0;
    std::uint32_t columns = 0;
    std::int32_t column_stride = 0;
  };

  Packing packing_;
  std::size_t element_bytes_;
  std::shared_ptr<const Memory> constant_;
  std::optional<Kernel> pack_;
};

std::shared_ptr<const Memory> upload_panels(const Problem& problem, std::int64_t panel,
                                            const Constant& constant, const Device& device);

struct FragmentOrder {
  bool for_warpgroups = false;
  bool first_parts = false;  // Whether codes fill only the first half of each chunk.
};

// The weights for matrix units instead; see `pack_fragments`.
std::shared_ptr<const Memory> upload_fragments(const Problem& problem, const Constant& constant,
                                               FragmentOrder order, const Device& device);

// For codes, the sum of each column of each matrix, less the zero points; empty for floats.
std::vector<std::uint32_t> column_sums(const Problem& problem, const Constant& constant);

// The elements of the packed form.
std::int64_t packed_count(const TensorInfo& weights, std::int64_t panel);

}  // namespace weft::opencl::dense
