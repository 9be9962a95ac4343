#include "kernels_neon/dense/packed_weights.hpp"

#include <algorithm>
#include <atomic>
#include <exception>

#include "compute/addressable.hpp"
#include "compute/host_memory.hpp"
#include "compute/message.hpp"
#include "kernels_neon/parallel.hpp"

namespace weft::cpu {
namespace {

// Weights that are a large share of their model are packed in rounds, after each of which their
// file's pages are let go.
std::int64_t rounds_for(std::size_t bytes, std::size_t model_bytes) {
  constexpr std::size_t kLeastRoundBytes = std::size_t{256} << 10;
  constexpr std::size_t kRoundsPerModel = 32;
  constexpr std::int64_t kMostRounds = 8;
  const std::size_t round_bytes = std::max(model_bytes / kRoundsPerModel, kLeastRoundBytes);
  return std::clamp<std::int64_t>(bytes / round_bytes, 1, kMostRounds);
}

}  // namespace

template <class T>
PackedWeights<T>::PackedWeights(const IEngineOf<T>& engine, const Operand& weights,
                                const Device& device)
    : engine_(engine), packing_(engine.packing()) {
  if (!weights.packed) return;
  const std::string format = message("{} from strides {}", packing_.format, weights.strides);
  constant_ = weights.constant->packed<HugePagePool::Block>(format, [&](const Tensor& tensor) {
    // An engine reads the strides that it was offered, or else row-major ones.
    return pack_constant(tensor.info.same_layout(weights) ? tensor : Tensor::copy_of(tensor),
                         device);
  });
}

template <class T>
std::int64_t PackedWeights<T>::scratch_bytes() const {
  return constant_ ? 0 : round_up(packing_.floats * sizeof(float), HostMemory::kAlignment);
}

template <class T>
const float* PackedWeights<T>::for_run(Buffer weights, Buffer scratch, IThreadPool* threads) const {
  if (constant_) return static_cast<const float*>(constant_->data.get());
  if (packing_.pieces == 0) return weights.as<float>();
  engine_.begin_packing(weights.as<T>(), scratch.as<float>());
  pack({0, packing_.pieces}, weights.as<T>(), scratch.as<float>(), threads);
  engine_.end_packing(scratch.as<float>());
  return scratch.as<float>();
}

template <class T>
HugePagePool::Block PackedWeights<T>::pack_constant(const Tensor& tensor,
                                                    const Device& device) const {
  HugePagePool::Block packed =
      device.weight_memory->allocate(addressable(packing_.floats * sizeof(float)));
  const auto* const from = static_cast<const T*>(tensor.data);
  auto* const to = static_cast<float*>(packed.data.get());
  engine_.begin_packing(from, to);
  const std::int64_t rounds = rounds_for(tensor.info.bytes(), device.weight_memory->total_bytes());
  for (std::int64_t round = 0; round < rounds; ++round) {
    if (round > 0) tensor.release_pages();
    pack(piece_of(packing_.pieces, rounds, round), from, to, device.packing_threads.get());
  }
  engine_.end_packing(to);
  return packed;
}

template <class T>
void PackedWeights<T>::pack(Range pieces, const T* weights, float* packed,
                            IThreadPool* threads) const {
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;  // A task may run out of memory, and must not throw.
  parallel_for({{}, {}, {}, threads}, pieces.size(), [&](std::int64_t index, int /*thread*/) {
    try {
      engine_.pack(pieces.begin + index, weights, packed);
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

template class PackedWeights<float>;
template class PackedWeights<Code>;

}  // namespace weft::cpu
