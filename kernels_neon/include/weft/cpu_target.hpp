#pragma once

#include <memory>
#include <string>
#include <vector>

#include <weft/isa.hpp>
#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {
class HugePagePool;
}

/// The CPU target: vector kernels for NEON and their x86 twins. It works without a graph.
namespace weft::cpu {

/// The name in lower case: "avx2".
std::string to_string(Isa isa);

/// The name in lower case: "i8mm".
std::string to_string(Extension extension);

/// The instruction sets that this build has and this processor runs, the fastest first.
std::vector<Isa> available_isas();

/// The processor as the kernels see it.
struct Device {
  Isa isa;  ///< Which kernels to use.
  std::vector<Extension>
      extensions;        ///< Those of `isa` that they may use; at first, all there are.
  std::size_t l1_bytes;  ///< The first-level data cache of one core.
  std::size_t l2_bytes;  ///< The second-level cache of one core.
  std::size_t l3_bytes;  ///< The last cache, which cores share.
  bool spare_adders;     ///< Whether vector additions have units of their own beside the FMA units.
  std::shared_ptr<HugePagePool> weight_memory;   ///< Holds the weights that functions pack.
  std::shared_ptr<IThreadPool> packing_threads;  ///< Packs them; null means the calling thread.

  /// This processor with its fastest instruction set, or the one that the environment variable
  /// WEFT_ISA names. Throws if that one is not available.
  Device();
  /// This processor, held to `isa`. Throws if it is not available.
  explicit Device(Isa isa);

  /// Whether `extensions` lists it.
  bool has(Extension extension) const;
};

/// The kernel for an operator whose inputs `infer` accepts, or the reason that there is none.
template <class Op>
Selection select(const Op& op, Signature signature, const Device& device);

/// A function for exactly these tensors. It runs on host buffers.
/// @throws Error if the tensors do not fit the operator, or no kernel takes their types or strides.
template <class Op>
std::unique_ptr<IFunction> make_function(const Op& op, const Signature& signature,
                                         const Device& device = {}) {
  check_outputs(signature, infer(op, signature.inputs));
  return select(op, signature, device).make_exactly(signature);
}

}  // namespace weft::cpu
#pragma GCC visibility pop
