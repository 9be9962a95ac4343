#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include <weft/plan.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Where the time of one run went.
struct Profile {
  /// One step that did work.
  struct Entry {
    PlanStep step;       ///< Its names, target and kernel.
    double start_us;     ///< When the host started it, in microseconds from the run's start.
    double duration_us;  ///< Its time: the device's own, from OpenCL events, if it was enqueued.
  };

  std::vector<Entry> entries;  ///< In the order of running.
};

/// Prints the profile as a table.
std::ostream& operator<<(std::ostream& stream, const Profile& profile);

/// The profile as JSON in the Trace Event format, which Perfetto opens.
std::string to_trace(const Profile& profile);

}  // namespace weft
#pragma GCC visibility pop
