#pragma once

#include <map>
#include <mutex>

#include "graph/dequantized.hpp"

namespace weft {

// Lets the plans of one model share the constants that layers bring in, and so their packed forms.
// It keeps none alive. Safe to use from several threads.
class ConstantPool {
 public:
  // An earlier constant over the same memory that is still in use, or else `constant`.
  std::shared_ptr<const Constant> share(std::shared_ptr<const Constant> constant);
  // The same for a constant that is computed from `source` with `parameters`, and keeps that alive.
  std::shared_ptr<const Constant> share(const void* source,
                                        std::shared_ptr<const Constant> constant,
                                        std::vector<double> parameters = {});
  void for_each(const std::function<void(const Constant&)>& visit) const;
  // Forgets the constants that nothing uses any more.
  void sweep();

 private:
  struct Entry {
    std::weak_ptr<const Constant> constant;
    std::vector<double> parameters;
  };

  mutable std::mutex mutex_;
  std::multimap<const void*, Entry> by_address_;
};

}  // namespace weft
