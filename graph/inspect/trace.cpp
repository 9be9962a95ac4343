#include <weft/profile.hpp>

#include "compute/join.hpp"
#include "compute/message.hpp"
#include "graph/inspect/json_string.hpp"
#include "graph/inspect/table.hpp"

namespace weft {

// Each target is a track, under the number of its `TargetHint`.
std::string to_trace(const Profile& profile) {
  std::vector<std::string> events;
  for (const TargetHint target : {TargetHint::CPU, TargetHint::OPENCL, TargetHint::REFERENCE}) {
    events.push_back(message(
        R"({{"ph": "M", "name": "thread_name", "pid": 1, "tid": {}, "args": {{"name": "{}"}}}})",
        static_cast<int>(target), target));
  }
  for (const auto& [step, start, duration] : profile.entries) {
    events.push_back(message(
        R"({{"ph": "X", "name": {}, "cat": {}, "pid": 1, "tid": {}, "ts": {:.3f}, "dur": {:.3f}, )"
        R"("args": {{"kernel": {}, "output": {}}}}})",
        json_string(step.name()), json_string(step.operators), static_cast<int>(step.target), start,
        duration, json_string(step.kernel), json_string(format_outputs(step))));
  }
  return "{\"traceEvents\": [\n" + join(events, ",\n") + "\n]}\n";
}

}  // namespace weft
