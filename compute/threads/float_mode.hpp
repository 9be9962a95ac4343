#pragma once

#include <cstdint>

namespace weft {

// While it lives, this thread rounds to nearest, keeps subnormal numbers and traps nothing,
// whatever the caller has set. So all threads of a run agree. It costs one read of a register.
class DefaultFloatMode {
 public:
  DefaultFloatMode();
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode();

 private:
  std::uintptr_t found_;
};

}  // namespace weft
