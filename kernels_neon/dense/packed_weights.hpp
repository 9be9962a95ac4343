// An engine's weights in its own form: packed once if they are constant, or else in every run.
#pragma once

#include "compute/huge_page_pool.hpp"
#include "kernels_neon/dense/engine.hpp"

namespace weft::cpu {

template <class T>
class PackedWeights {
 public:
  // `weights` has the strides that the engine reads. The engine must outlive this.
  PackedWeights(const IEngineOf<T>& engine, const Operand& weights, const Device& device);

  // What `for_run` needs; a whole number of cache lines.
  std::int64_t scratch_bytes() const;
  const float* for_run(Buffer weights, Buffer scratch, IThreadPool* threads) const;

 private:
  HugePagePool::Block pack_constant(const Tensor& tensor, const Device& device) const;
  void pack(Range pieces, const T* weights, float* packed, IThreadPool* threads) const;

  const IEngineOf<T>& engine_;
  Packing packing_;
  std::shared_ptr<const HugePagePool::Block> constant_;
};

}  // namespace weft::cpu
