// Covers the rows of a product with register tiles.
#pragma once

#include "kernels_neon/dense/lookahead.hpp"

namespace weft::cpu::WEFT_ISA {

// `Tile<rows, vectors>::multiply` computes a range of rows that is a whole number of its tiles.
template <template <int, int> class Tile, int MostRows, int MostVectors>
class Tiling {
 public:
  // Tiles are nearly equal in height, so that none is too thin to keep the multipliers busy.
  template <class Product>
  static void multiply(const Product& product, auto& lookahead) {
    constexpr auto kShapes = std::make_integer_sequence<int, MostRows * MostVectors>{};
    const std::int64_t vectors = ceil_div(product.columns, kFloatLanes);
    const std::int64_t tiles = ceil_div(product.row_count, MostRows);
    const std::int64_t height = product.row_count / tiles;
    const std::int64_t split = product.row_count % tiles * (height + 1);
    if (split > 0) tile_for(height + 1, vectors, kShapes)(product, {0, split}, lookahead);
    tile_for(height, vectors, kShapes)(product, {split, product.row_count}, lookahead);
  }

 private:
  using Function = decltype(&Tile<1, 1>::multiply);

  template <int... Index>
  WEFT_INLINE static Function tile_for(std::int64_t rows, std::int64_t vectors,
                                       std::integer_sequence<int, Index...> /*shapes*/) {
    static constexpr Function kTiles[] = {
        Tile<Index % MostRows + 1, Index / MostRows + 1>::multiply...};
    return kTiles[(vectors - 1) * MostRows + rows - 1];
  }
};

}  // namespace weft::cpu::WEFT_ISA
