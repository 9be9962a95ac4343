#include "graph/import/model_file.hpp"

#include <algorithm>

#include "compute/budget.hpp"
#include "compute/faults.hpp"
#include "compute/join.hpp"
#include "compute/message.hpp"
#include "compute/relayout.hpp"

namespace weft {

void pass_on_if_final(const Error& error) {
  pass_on_fault(error);
  if (has_budget_run_out()) throw;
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
