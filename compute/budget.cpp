#include "compute/budget.hpp"

#include <algorithm>

#include "compute/addressable.hpp"
#include "compute/message.hpp"

namespace weft {
namespace {

// So that a small limit on memory still lets a model fold its shapes.
constexpr double kFreeWork = 1 << 27;
constexpr double kWorkPerFreshByte = 0.25;

thread_local Budget* in_force = nullptr;

std::string advice(std::string_view field, std::uint64_t limit) {
  return message("the limit on {0} is {1}; raise Limits::{0}, --max-{0} or the C API's max_{0}",
                 field, limit);
}

[[noreturn]] void run_out(std::string_view what, std::string_view field, std::uint64_t limit) {
  in_force->refusal = message("{}, and {}", what, advice(field, limit));
  throw Error(in_force->refusal);
}

// Whether `more` on top of `used` is past `limit`, without overflow.
bool exceeds(std::uint64_t used, std::uint64_t more, std::uint64_t limit) {
  return more > limit - std::min(used, limit);
}

}  // namespace

BudgetScope::BudgetScope(Budget& budget) : is_outermost_(in_force == nullptr) {
  if (is_outermost_) in_force = &budget;
}

BudgetScope::~BudgetScope() {
  if (!is_outermost_) return;
  in_force->refusal.clear();
  in_force = nullptr;
}

NestingLevel::NestingLevel() {
  if (in_force == nullptr) return;
  const int limit = std::max(in_force->limits.nesting, 0);
  if (in_force->depth >= limit) run_out("layers or subgraphs nest too deep", "nesting", limit);
  ++in_force->depth;
}

NestingLevel::~NestingLevel() {
  if (in_force != nullptr) --in_force->depth;
}

MemoryLoan::MemoryLoan(std::uint64_t bytes) : bytes_(bytes) {
  if (in_force == nullptr) return;
  require_room_for(bytes);
  spend_work(kWorkPerFreshByte * static_cast<double>(bytes));
  if (!in_force->lent_bytes) in_force->lent_bytes = std::make_shared<std::atomic<std::uint64_t>>();
  lent_bytes_ = in_force->lent_bytes;
  *lent_bytes_ += bytes;
}

MemoryLoan::~MemoryLoan() {
  if (lent_bytes_) *lent_bytes_ -= bytes_;
}

Limits limits_in_force() { return in_force ? in_force->limits : Limits{}; }

bool has_budget_run_out() { return in_force != nullptr && !in_force->refusal.empty(); }

void require_room_for_nodes(std::uint64_t count) {
  if (in_force == nullptr) return;
  if (has_budget_run_out()) throw Error(in_force->refusal);
  if (!exceeds(in_force->nodes, count, in_force->limits.nodes)) return;
  run_out(message("it takes at least {} nodes", in_force->nodes + count), "nodes",
          in_force->limits.nodes);
}

void spend_nodes(std::uint64_t count) {
  require_room_for_nodes(count);
  if (in_force != nullptr) in_force->nodes += count;
}

void require_room_for(std::uint64_t bytes) {
  addressable(bytes);
  if (in_force == nullptr) return;
  const std::uint64_t used =
      in_force->kept_bytes + (in_force->lent_bytes ? in_force->lent_bytes->load() : 0);
  if (!exceeds(used, bytes, in_force->limits.memory)) return;
  run_out(message("it takes at least {} bytes", used + bytes), "memory", in_force->limits.memory);
}

void spend_memory(std::uint64_t bytes) {
  require_room_for(bytes);
  if (in_force != nullptr) in_force->kept_bytes += bytes;
}

void require_within_limit(DataType type, const Shape& shape, std::string_view role) {
  if (in_force == nullptr) return;
  std::uint64_t bytes = size_of(type);
  for (const std::int64_t extent : shape) {
    if (__builtin_mul_overflow(bytes, std::max<std::int64_t>(extent, 1), &bytes) ||
        bytes > in_force->limits.memory) {
      fail("{}, {}{}, is too large: {}", role, type, shape,
           advice("memory", in_force->limits.memory));
    }
  }
}

void spend_work(double steps) {
  if (in_force == nullptr) return;
  if (in_force->work + steps > kFreeWork + static_cast<double>(in_force->limits.memory)) {
    run_out("what is computed ahead of a run would take too long: each byte allows one step",
            "memory", in_force->limits.memory);
  }
  in_force->work += steps;
}

}  // namespace weft
