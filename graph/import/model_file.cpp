#include "graph/import/model_file.hpp"

#include <algorithm>

#include "compute/budget.hpp"
#include "compute/faults.hpp"
#include "compute/join.hpp"
#include "compute/message.hpp"
#include "compute/relayout.hpp"
#include "graph/import/unsupported.hpp"

namespace weft {

void pass_on_if_final(const Error& error) {
  pass_on_fault(error);
  if (has_budget_run_out()) throw;
}

std::optional<std::vector<Value>> try_to_add(Layer& layer, const std::vector<Value>& inputs) {
  for (const std::size_t index : layer.reads_values) {
    if (index < inputs.size() && inputs[index] && !is_known_in_advance(inputs[index])) return {};
  }
  if (std::ranges::none_of(inputs, is_example)) return add_layer(layer, inputs);
  try {
    layer.reads_shapes = true;
    return add_layer(layer, inputs);
  } catch (const Unsupported&) {
    throw;
  } catch (const Error& error) {
    pass_on_if_final(error);
    return {};
  }
}

void spend_on_ports(std::size_t count) {
  constexpr double kStepsPerPair = 128;
  spend_work(kStepsPerPair * static_cast<double>(count) * static_cast<double>(count));
}

void fail_on_untranslated(const std::vector<std::string>& problems) {
  require(problems.empty(), "the model cannot run:\n  {}", join(problems, "\n  "));
}

Tensor constant_in(const std::shared_ptr<const MappedFile>& file, std::string_view bytes,
                   const TensorInfo& info) {
  require(bytes.size() == info.bytes(), "it has {} bytes; {} takes {}{}", bytes.size(), info,
          info.bytes(), bytes.size() < info.bytes() ? ", so the file is cut off or damaged" : "");
  if (bytes.empty()) return Tensor(info);
  const Tensor mapped = tensor_in(file, bytes, info);
  constexpr std::size_t kSmallBytes = std::size_t{16} << 10;
  constexpr std::size_t kTinyBytes = 256;
  const bool is_vector = info.rank() == 0 || std::ranges::count(info.shape, info.count()) > 0;
  if (bytes.size() <= (is_vector ? kSmallBytes : kTinyBytes)) return Tensor::copy_of(mapped);
  return info.rank() > 1 ? mapped : aligned(mapped);
}

}  // namespace weft
