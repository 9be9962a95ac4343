#pragma once

#include <string>
#include <vector>

namespace weft {

// Gives a node or a step the names of the earlier one that it takes in. The nodes of one layer
// share its name, which is then listed once.
inline void prepend_names(const std::vector<std::string>& earlier,
                          std::vector<std::string>& later) {
  if (later.front() == earlier.back()) later.erase(later.begin());
  later.insert(later.begin(), earlier.begin(), earlier.end());
}

// Likewise its note.
inline void prepend_note(const std::string& earlier, std::string& later) {
  if (earlier.empty() || earlier == later) return;
  later = earlier + (later.empty() ? "" : "; ") + later;
}

}  // namespace weft
