// Typed functions, and the float chains between them, in one pass over memory.
#pragma once

#include <variant>

#include <weft/cpu_target.hpp>
#include <weft/operators/elementwise.hpp>
#include <weft/operators/typed.hpp>

namespace weft::cpu {

// Values are numbered as in `Elementwise`. Every result has the output's shape.
struct TypedChain {
  struct Link {
    std::variant<TypedOp, Elementwise> function;
    DataType type;  // Of its result.
    std::vector<int> operands;
  };

  std::vector<Link> links;
};

// The CPU takes each of the functions by itself. It refuses a chain that is too long, or whose
// float chains have more than two inputs.
Selection select_typed_chain(const TypedChain& chain, Signature signature, const Device& device);

}  // namespace weft::cpu
