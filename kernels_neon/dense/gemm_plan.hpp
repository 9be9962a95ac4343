// How a matrix product is cut, and in which order its pieces meet.
#pragma once

#include "kernels_neon/dense/gemm.hpp"
#include "kernels_neon/dense/pairing.hpp"

namespace weft::cpu {

template <class T>
struct GemmPlan {
  GemmPlan(std::unique_ptr<const ILoaderOf<T>> row_loader, const Factors<T>& wanted,
           const Device& device);

  bool packs_late() const { return !kIsCode<T> && layout.packs_late; }
  bool splits() const { return kIsCode<T> && factors.splitting.split != nullptr; }

  Factors<T> factors;
  std::unique_ptr<const ILoaderOf<T>> loader;
  typename ILoaderOf<T>::Layout layout;
  std::vector<Pass> passes;
  std::int64_t depth;  // In words.
  Panels panels;
  std::optional<Balancer> balancer;  // If the product is paired.
  bool weights_stay;                 // In cache from block to block, so that they need no fetching.
  // The balanced rows would crowd the cache more than the sums do, so each pass meets all panels in
  // turn.
  bool passes_first;
};

}  // namespace weft::cpu
