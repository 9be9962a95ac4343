// Runs a tuned convolution on OpenCL after one edit to a file of its cache. Whatever the edit, the
// result must be right.
//
// An input is four bytes and then what to insert. The bytes say which file to edit and how, where,
// and how much to remove. A sealed edit changes the value and then mends the digest, so that it
// reaches what reads the value.
#include <cstdio>
#include <cstdlib>

#include "compute/elements.hpp"
#include "compute/files/mapped_file.hpp"
#include "compute/message.hpp"
#include "kernels_cl/dense/tuning.hpp"
#include "kernels_cl/runtime/logging_device.hpp"
#include "kernels_cl/runtime/records.hpp"
#include "tests/fixtures/random.hpp"
#include "tests/fuzz/exercise.hpp"
#include "tests/fuzz/input_file.hpp"

namespace weft::fuzz {
namespace {

namespace fs = std::filesystem;
namespace dense = opencl::dense;

using Device = std::shared_ptr<const opencl::Device>;

constexpr std::size_t kDigestSize = 16;

struct File {
  fs::path path;
  std::string bytes;

  // It begins with its value's digest, its key's size and a line feed, and the key.
  std::size_t value_start() const {
    return bytes.find('\n') + 1 + std::stoul(bytes.substr(kDigestSize));
  }
};

File first_file_in(const std::string& folder) {
  const fs::path path = *fs::directory_iterator(opencl::cache_folder(folder));
  return {path, std::string(MappedFile(path).bytes())};
}

class Cache {
 public:
  Cache() {
    setenv("WEFT_CACHE_DIR", (scratch_folder() / "cache").c_str(), 1);
    const Tensor filters = random_.floats({8, 8, 3, 3});
    graph_.output("y", conv2d(graph_.input_like("x", x_.info), filters, {}));
    expected_ = result_on(TargetHint::REFERENCE, nullptr);

    const auto log = std::make_shared<dense::LayerLog>();
    const Device device = opencl::with_log(*opencl::open_device(), log);
    result_on(TargetHint::OPENCL, device);
    for (const dense::Layer& layer : log->take()) {
      keep_choice(layer, candidate_forms(layer, device->info()).front(), *device);
    }
    record_ = first_file_in("records");
    program_ = first_file_in("programs");
  }

  void check_after(std::string_view edit) const {
    const bool is_program = (edit[0] & 15) == 15;  // Seldom: the driver must build it again.
    const bool is_sealed = (edit[0] & 16) != 0;
    const File& file = is_program ? program_ : record_;
    const std::size_t kept = is_sealed ? file.value_start() : 0;
    std::string part = file.bytes.substr(kept);
    part.replace(little_endian(edit.substr(1, 2)) % (part.size() + 1),
                 edit[3] == '\xff' ? std::string::npos : edit[3] & 0xff, edit.substr(4));
    // A sealed program is trusted, and would run. So it is only ever one that the driver refuses.
    if (is_sealed && is_program) part.insert(0, "not a program");
    std::string bytes = file.bytes.substr(0, kept) + part;
    if (is_sealed) bytes.replace(0, kDigestSize, opencl::digest(part));

    write_file(file.path, bytes);
    const double error =
        relative_error(result_on(TargetHint::OPENCL, opencl::open_device()), expected_);
    require(error <= 1e-4, "the result is off by {}", error);
    write_file(file.path, file.bytes);
  }

 private:
  Tensor result_on(TargetHint target, const Device& device) const {
    const GraphContext context{{.target = target, .threads = 1, .opencl_device = device}};
    Session session(compile(graph_, context, {.strict = true}));
    session.run({{"x", x_}});
    return Tensor::copy_of(session.output("y"));
  }

  test::Random random_{1};
  Tensor x_ = random_.floats({1, 8, 6, 6});
  Graph graph_;
  Tensor expected_;
  File record_;
  File program_;
};

}  // namespace

// Here an error is a finding too: a damaged cache must not even be noticed.
void run_with_edited_cache(std::string_view edit) {
  try {
    static const Cache kCache;
    if (edit.size() >= 4) kCache.check_after(edit);
  } catch (const Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    std::abort();
  }
}

}  // namespace weft::fuzz
