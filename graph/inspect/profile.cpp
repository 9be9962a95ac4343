#include <ostream>

#include <weft/profile.hpp>

#include "compute/message.hpp"
#include "graph/inspect/table.hpp"

namespace weft {

std::ostream& operator<<(std::ostream& stream, const Profile& profile) {
  double total = 0;
  for (const Profile::Entry& entry : profile.entries) total += entry.duration_us;
  std::vector<std::vector<std::string>> rows{
      {"nodes", "target", "kernel", "output", "        us", "share", "GFLOP/s"}};
  for (const auto& [step, start, duration] : profile.entries) {
    const bool has_rate = step.kind == PlanStep::Kind::COMPUTE && duration > 0;
    rows.push_back({step.name(), to_string(step.target), step.kernel, format_outputs(step),
                    message("{:10.1f}", duration),
                    message("{:4.1f}%", total > 0 ? 100 * duration / total : 0),
                    has_rate ? message("{:7.1f}", 1e-3 * step.operations / duration) : ""});
  }
  rows.push_back({"total", "", "", "", message("{:10.1f}", total)});
  return stream << format_table(std::move(rows));
}

}  // namespace weft
