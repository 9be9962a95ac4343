#pragma once

#include <optional>

#include <weft/value.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// How `attention` scores L queries against S keys.
struct AttentionOptions {
  /// BOOL, true where a query may attend, or numbers to add to the scores; `{}` for none. It
  /// broadcasts to [B, heads, L, S].
  Value mask = {};
  std::optional<float> scale = {};  ///< The factor on the products; 1 / sqrt(D) by default.
  float soft_cap = 0;               ///< If positive, a score s becomes cap tanh(s / cap).
  bool causal = false;              ///< Query i sees only the keys up to i + `past`.
  std::int64_t past = 0;            ///< How many keys precede the first query.
  /// [B] integers: only so many keys are real; `{}` for all. The queries are then the last of them,
  /// whatever `past` is.
  Value key_counts = {};
};

/// The result of `attention` and the steps towards it, all in the queries' type. What a graph does
/// not use costs nothing.
struct AttentionSteps {
  Value products = {};  ///< [B, heads, L, S]: each query times each key, scaled.
  Value capped = {};    ///< The same after `soft_cap`.
  Value masked = {};    ///< The same after the masks, which leave minus infinity.
  Value weights = {};   ///< Their softmax over the keys.
  Value result = {};    ///< [B, heads, L, V].
};

/// Scaled dot-product attention, computed in f32. A query that may attend to nothing gives zeros.
/// Layer type "attention".
/// @param queries [B, heads, L, D] in f32, f16 or bf16 and any layout.
/// @param keys [B, shared heads, S, D], likewise. Consecutive query heads share one of these.
/// @param values [B, shared heads, S, V], likewise.
/// @param options the masks and the scale.
/// @return [B, heads, L, V] in the queries' type.
/// @throws Error if a type or a shape does not fit.
Value attention(const Value& queries, const Value& keys, const Value& values,
                const AttentionOptions& options = {});

/// `attention`, with what it computes on the way.
AttentionSteps attention_steps(const Value& queries, const Value& keys, const Value& values,
                               const AttentionOptions& options = {});

}  // namespace weft
#pragma GCC visibility pop
