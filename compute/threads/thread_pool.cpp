#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <optional>
#include <thread>

#include <weft/thread_pool.hpp>

#include "compute/arithmetic.hpp"
#include "compute/message.hpp"
#include "compute/threads/cores.hpp"
#include "compute/threads/start.hpp"

namespace weft {
namespace {

constexpr int kMaxThreads = CPU_SETSIZE;

// A guess: longer than the gaps within a run, far shorter than a video frame.
constexpr std::chrono::microseconds kSpinTime{300};

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__) || defined(__arm__)
  asm volatile("yield");
#endif
}

// Returns false if `ready` stays false for the whole spin time.
template <class Predicate>
bool spin_until(const Predicate& ready) {
  constexpr int kSpinsPerClockRead = 64;
  std::chrono::steady_clock::time_point deadline;
  for (bool first = true;; first = false) {
    for (int spin = 0; spin < kSpinsPerClockRead; ++spin) {
      if (ready()) return true;
      relax();
    }
    const auto now = std::chrono::steady_clock::now();
    if (first) deadline = now + kSpinTime;
    if (now > deadline) return false;
  }
}

// The tasks of a job that one thread starts on. It is a cache line of its own, and all that a
// worker has to fetch: between groups of cores, each line takes 0.15 us to cross.
class alignas(64) Share {
 public:
  static constexpr std::int64_t kMostTasks = INT32_MAX;

  // All earlier tasks must be done.
  void fill(const Task& task, Range indices) {
    task_ = task;
    first_ = indices.begin;
    left_.store({0, static_cast<std::int32_t>(indices.size())}, std::memory_order_release);
  }

  bool has_tasks() const { return !left_.load().is_empty(); }

  // Runs tasks until none is left, and says how many. Its owner takes them from the front, and a
  // helper from the back, where the owner has loaded nothing yet.
  std::int64_t drain(int thread, bool from_front) {
    std::int64_t done = 0;
    for (Left left = left_.load(); !left.is_empty();) {
      Left rest = left;
      const std::int32_t index = from_front ? rest.begin++ : --rest.end;
      if (!left_.compare_exchange_weak(left, rest)) continue;
      (*task_)(first_ + index, thread);
      ++done;
      left = rest;
    }
    return done;
  }

 private:
  struct alignas(8) Left {
    std::int32_t begin;
    std::int32_t end;

    bool is_empty() const { return begin == end; }
  };

  std::atomic<Left> left_{};
  std::optional<Task> task_;  // Only a thread that holds one of the tasks may read these two.
  std::int64_t first_ = 0;
};

// Each thread starts on its own contiguous share of a job, so that from layer to layer it meets the
// data that it left in its cache, and then helps with the others' shares. The caller never waits
// for a worker to wake, only for the tasks that workers have taken.
class ThreadPool final : public IThreadPool {
 public:
  ThreadPool(int threads, const std::vector<int>& cores) : shares_(threads) {
    CPU_ZERO(&cores_);
    for (const int core : cores) CPU_SET(core, &cores_);
    has_room_ = CPU_COUNT(&cores_) >= threads;
    try {
      for (int thread = 1; thread < threads; ++thread) {
        starting_threads([&] { workers_.emplace_back([this, thread] { serve(thread); }); });
        pthread_setaffinity_np(workers_.back().native_handle(), sizeof cores_, &cores_);
      }
    } catch (...) {
      stop();
      throw;
    }
  }

  ~ThreadPool() override { stop(); }

  int threads() const override { return static_cast<int>(shares_.size()); }

  void parallel_for(std::int64_t count, Task task) override {
    if (count <= 1 || workers_.empty() || in_use_.exchange(true, std::memory_order_acquire)) {
      for (std::int64_t index = 0; index < count; ++index) task(index, 0);
      return;
    }
    for (std::int64_t first = 0; first < count; first += Share::kMostTasks)
      run_job(task, {first, first + std::min(count - first, Share::kMostTasks)});
    in_use_.store(false, std::memory_order_release);
  }

 private:
  void run_job(const Task& task, Range indices) {
    if (const int core = sched_getcpu(); core != callers_core_.load()) callers_core_.store(core);
    for (int thread = threads() - 1; thread >= 0; --thread) {
      const Range piece = piece_of(indices.size(), threads(), thread);
      shares_[thread].fill(task, {indices.begin + piece.begin, indices.begin + piece.end});
    }
    if (sleepers_.fetch_add(0) > 0) wake_all();  // As a write, it cannot overtake those above.
    left_to_workers_ += indices.size();
    work(0, [&](std::int64_t done) { left_to_workers_ -= done; });
    while (!spin_until([&] { return done_by_workers_.load() == left_to_workers_; }))
      std::this_thread::yield();
  }

  void work(int thread, const auto& report) {
    for (int turn = 0; turn < threads(); ++turn) {
      const std::int64_t done = shares_[(thread + turn) % threads()].drain(thread, turn == 0);
      if (done > 0) report(done);
    }
  }

  void serve(int thread) {
    const auto is_wanted = [&] { return shares_[thread].has_tasks() || stopping_.load(); };
    while (!stopping_.load()) {
      if (!spin_until(is_wanted)) {
        const std::uint32_t seen = wakings_.load();
        ++sleepers_;
        if (!is_wanted()) wakings_.wait(seen);
        --sleepers_;
      }
      leave_callers_core();
      work(thread, [&](std::int64_t done) { done_by_workers_ += done; });
    }
  }

  // Linux may wake a worker on the core that woke it, and leave both there for a long time.
  void leave_callers_core() const {
    const int core = callers_core_.load();
    if (!has_room_ || core < 0 || sched_getcpu() != core) return;
    cpu_set_t others = cores_;
    CPU_CLR(core, &others);
    sched_setaffinity(0, sizeof others, &others);
    sched_setaffinity(0, sizeof cores_, &cores_);
  }

  void wake_all() {
    ++wakings_;
    wakings_.notify_all();
  }

  void stop() {
    stopping_.store(true);
    wake_all();
    for (std::thread& worker : workers_) worker.join();
  }

  // The caller and the workers write to separate lines. Tasks are counted through all jobs.
  std::vector<Share> shares_;
  std::vector<std::thread> workers_;
  cpu_set_t cores_;
  bool has_room_;  // Whether there is a core for each thread.
  std::atomic<int> callers_core_ = -1;
  std::atomic<bool> stopping_ = false;
  alignas(64) std::atomic<bool> in_use_ = false;
  std::int64_t left_to_workers_ = 0;
  std::atomic<int> sleepers_ = 0;
  std::atomic<std::uint32_t> wakings_ = 0;
  alignas(64) std::atomic<std::int64_t> done_by_workers_ = 0;
};

}  // namespace

std::shared_ptr<IThreadPool> make_thread_pool(int threads, const std::vector<int>& cores) {
  require(threads >= 0 && threads <= kMaxThreads, "threads is {}; expected 0 (automatic) to {}",
          threads, kMaxThreads);
  const std::vector<Core> allowed = allowed_cores();
  for (const int core : cores) {
    require(std::ranges::find(allowed, core, &Core::id) != allowed.end(),
            "core {} is not one that this process may use", core);
  }
  std::vector<int> chosen = cores.empty() ? big_cores(allowed) : cores;
  const auto count = static_cast<int>(chosen.size());
  if (threads == 0) threads = std::min(count, cpu_quota().value_or(count));
  if (cores.empty() && threads > count) {
    chosen.clear();
    for (const Core& core : allowed) chosen.push_back(core.id);
  }
  return std::make_shared<ThreadPool>(threads, chosen);
}

}  // namespace weft
