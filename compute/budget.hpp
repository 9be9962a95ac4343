// Keeps loading, building and planning within their `Limits`.
//
// Functions of constants are computed outside any graph, and layers build in graphs of their own,
// so a budget is not handed down: it is in force on a thread. With none in force, as in a run,
// nothing here throws.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include <weft/limits.hpp>
#include <weft/tensor_info.hpp>

namespace weft {

// What one file's parsing, one graph or one plan has spent.
struct Budget {
  Limits limits = {};
  std::uint64_t nodes = 0;
  int depth = 0;
  double work = 0;
  std::uint64_t kept_bytes = 0;
  std::shared_ptr<std::atomic<std::uint64_t>> lent_bytes = {};  // Tensors may outlive the budget.
  std::string refusal = {};  // Why it has run out, while it stays in force.
};

// Puts `budget` in force on this thread, unless another is.
class BudgetScope {
 public:
  explicit BudgetScope(Budget& budget);
  BudgetScope(const BudgetScope&) = delete;
  BudgetScope& operator=(const BudgetScope&) = delete;
  ~BudgetScope();

 private:
  bool is_outermost_;
};

// One more level of `Limits::nesting`, while it lives.
class NestingLevel {
 public:
  NestingLevel();
  NestingLevel(const NestingLevel&) = delete;
  NestingLevel& operator=(const NestingLevel&) = delete;
  ~NestingLevel();
};

// Counts towards `Limits::memory` while it lives. Make it before the memory.
class MemoryLoan {
 public:
  explicit MemoryLoan(std::uint64_t bytes);
  MemoryLoan(const MemoryLoan&) = delete;
  MemoryLoan& operator=(const MemoryLoan&) = delete;
  ~MemoryLoan();

 private:
  std::shared_ptr<std::atomic<std::uint64_t>> lent_bytes_;
  std::uint64_t bytes_;
};

// The default ones if no budget is in force.
Limits limits_in_force();

// Whether a total has been refused. Every later node is refused too, so whoever collects errors or
// tries alternatives should stop.
bool has_budget_run_out();

void spend_nodes(std::uint64_t count);
// Refuses now what would be refused after this many nodes.
void require_room_for_nodes(std::uint64_t count);

// For memory that stays until the budget ends.
void spend_memory(std::uint64_t bytes);
// For memory that is soon freed again.
void require_room_for(std::uint64_t bytes);

// Throws if a tensor alone is past `Limits::memory`. Views count in full and empty axes as 1, since
// loops and tables follow the extents. `role` names it in the error.
void require_within_limit(DataType type, const Shape& shape, std::string_view role = "a tensor");
inline void require_within_limit(const TensorInfo& info) {
  require_within_limit(info.type, info.shape);
}

// Bounds the time of what is computed ahead of a run. A step is about a nanosecond, and
// `Limits::memory` allows one per byte.
void spend_work(double steps);

// The steps of one element or operation in the references' plain loops.
inline constexpr double kPlainStep = 32;

}  // namespace weft
