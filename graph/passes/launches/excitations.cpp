// x times conv(conv(mean)), where the mean may have been merged with what it is of.
#include "graph/passes/launches/merger.hpp"

namespace weft {
namespace {

bool try_excitation(Merger& merger, NodeRecord& product, ValueId x, ValueId gate) {
  NodeRecord* expand = merger.private_producer(gate);
  if (merger.as<Conv>(expand) == nullptr) return false;
  NodeRecord* squeeze = merger.private_producer(expand->inputs[0]);
  if (merger.as<Conv>(squeeze) == nullptr) return false;
  const Operands values = merger.network().values;
  const TensorInfo& image = values[x];
  if (image.rank() != 4) return false;
  const TensorInfo channels(image.type, {image.shape[0], image.shape[1], 1, 1});
  const auto is_per_channel = [&](ValueId id) {
    return values[id].type == channels.type && values[id].shape == channels.shape;
  };
  if (!is_per_channel(gate) || !is_per_channel(squeeze->inputs[0]) ||
      values[product.outputs[0]].type != image.type) {
    return false;
  }

  const auto try_from = [&](ValueId pooled, const std::vector<NodeRecord*>& members) {
    auto fusion = opencl::dense::fuse_excitation(image, values[pooled], merger.member(*squeeze),
                                                 merger.member(*expand), merger.device());
    if (fusion) merger.merge(members, product, *fusion, {x, pooled}, product.outputs);
    return fusion.has_value();
  };
  NodeRecord* mean = merger.private_producer(squeeze->inputs[0]);
  return (merger.is_global_mean(mean) &&
          try_from(mean->inputs[0], {mean, squeeze, expand, &product})) ||
         try_from(squeeze->inputs[0], {squeeze, expand, &product});
}

}  // namespace

void fuse_excitation(Merger& merger, NodeRecord& product) {
  if (!merger.is_product(&product)) return;
  const ValueId first = product.inputs[0];
  const ValueId second = product.inputs[1];
  if (!try_excitation(merger, product, first, second))
    try_excitation(merger, product, second, first);
}

}  // namespace weft
