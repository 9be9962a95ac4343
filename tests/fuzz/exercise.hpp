// What each fuzzer does with its input. They throw `Error` where Weft refuses it.
#pragma once

#include <string_view>

#include <weft/weft.hpp>

namespace weft::fuzz {

// Small, so that whatever gets past them shows as a large allocation or a slow input.
inline constexpr Limits kLimits{.nodes = 2000, .nesting = 12, .memory = 2 << 20};

void run_model(std::string_view bytes);
void run_safetensors(std::string_view bytes);
void run_npy(std::string_view bytes);
void run_with_edited_cache(std::string_view edit);

// Compiles the graph and runs it, with settings and inputs that follow from `bytes`.
void exercise(const Graph& graph, std::string_view bytes);

}  // namespace weft::fuzz
