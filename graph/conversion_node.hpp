#pragma once

#include "graph/constant_pool.hpp"
#include "graph/network.hpp"

namespace weft {

// What `quantize` and `dequantize` nodes bring with them, so that only programs that have such a
// node link the integer passes and kernels.
class IConversionNode {
 public:
  static const IConversionNode* of(const INode& node) {
    return dynamic_cast<const IConversionNode*>(&node);
  }
  // Any of the network's, or null.
  static const IConversionNode* any_in(const Network& network) {
    for (const NodeRecord& record : network.nodes) {
      if (const IConversionNode* conversion = of(*record.node)) return conversion;
    }
    return nullptr;
  }

  struct Passes {
    std::vector<SharedConstant> (*use_integers)(Network&, const GraphContext&, ConstantPool&);
    void (*fuse_codes)(Network&, const GraphContext&);
  };
  virtual Passes passes() const = 0;

  // Its result for constant inputs, if that can be kept as codes; else null.
  virtual SharedConstant defer(Operands inputs) const = 0;

 protected:
  ~IConversionNode() = default;
};

}  // namespace weft
