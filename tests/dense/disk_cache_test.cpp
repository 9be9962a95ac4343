// The cache of built OpenCL programs.
#include "kernels_cl/runtime/disk_cache.hpp"

#include <algorithm>
#include <thread>

#include <weft/opencl_kernel.hpp>

#include "tests/dense/variable.hpp"
#include "tests/support/scratch_folder.hpp"

namespace weft::test {
namespace {

namespace fs = std::filesystem;
using opencl::DiskCache;

class ProgramsOnDisk : public testing::Test {
 protected:
  std::vector<fs::path> files() const { return {fs::directory_iterator(folder), {}}; }

  ScratchFolder scratch;
  std::string folder = scratch / "cache/programs";
};

TEST_F(ProgramsOnDisk, AreFoundByTheirKeyAndPrivate) {
  DiskCache(folder).write("key", std::string("a\0b", 3));
  EXPECT_EQ(DiskCache(folder).read("key"), std::string("a\0b", 3));
  EXPECT_EQ(DiskCache(folder).read("other"), "");
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(files().at(0)).permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(ProgramsOnDisk, AreNotFoundOnceDamaged) {
  const DiskCache cache(folder);
  cache.write("key", "value");
  const fs::path file = files().at(0);
  for (std::uintmax_t at = 0, size = fs::file_size(file); at < size; ++at) {
    std::fstream(file).seekp(static_cast<std::streamoff>(at)).put('?');
    EXPECT_EQ(cache.read("key"), "") << "changed at " << at;
    cache.write("key", "value");
    fs::resize_file(file, at);
    EXPECT_EQ(cache.read("key"), "") << "cut at " << at;
    cache.write("key", "value");
  }
  EXPECT_EQ(cache.read("key"), "value");
}

TEST_F(ProgramsOnDisk, NeedAFolderThatOthersCannotWriteTo) {
  const DiskCache cache(folder);
  cache.write("key", "value");
  fs::permissions(folder, fs::perms::others_write, fs::perm_options::add);
  for (const std::string& name : {folder, scratch.write("file", "") + "/below", std::string()}) {
    DiskCache(name).write("key", "another");
    EXPECT_EQ(DiskCache(name).read("key"), "") << name;
  }
  fs::remove_all(folder);
  cache.write("key", "value");
  EXPECT_EQ(cache.read("key"), "");
}

TEST_F(ProgramsOnDisk, AreNotReadFromAFileThatOthersCanWriteTo) {
  const DiskCache cache(folder);
  cache.write("key", "value");
  fs::permissions(files().at(0), fs::perms::group_write, fs::perm_options::add);
  EXPECT_EQ(cache.read("key"), "");
}

TEST_F(ProgramsOnDisk, MakeRoomByDroppingTheLeastRecentlyUsed) {
  const DiskCache cache(folder, 2500);
  const std::string value(1000, 'x');
  cache.write("used", value);
  cache.write("unused", value);
  const std::string foreign = scratch.write("cache/programs/notes", std::string(5000, 'x'));
  for (const fs::path& file : files()) {
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  }
  EXPECT_EQ(cache.read("used"), value);
  cache.write("new", value);
  EXPECT_FALSE(cache.write("too large", value + value + value));
  EXPECT_EQ(cache.read("used"), value);
  EXPECT_EQ(cache.read("new"), value);
  EXPECT_EQ(cache.read("unused"), "");
  EXPECT_TRUE(fs::exists(foreign));
}

TEST_F(ProgramsOnDisk, AreWholeWhileOthersWrite) {
  const auto write_and_read = [&](char letter) {
    const DiskCache cache(folder);
    for (int round = 0; round < 20; ++round) {
      cache.write("key", std::string(50'000, letter));
      const std::string found = cache.read("key");
      EXPECT_EQ(std::ranges::count(found, found[0]), 50'000);
    }
  };
  std::thread other(write_and_read, 'a');
  write_and_read('b');
  other.join();
  EXPECT_EQ(files().size(), 1U);
}

TEST_F(ProgramsOnDisk, LieWhereTheEnvironmentSays) {
  const Variable own("WEFT_CACHE_DIR", "/own");
  const Variable xdg("XDG_CACHE_HOME", "/xdg");
  const Variable home("HOME", "/home");
  EXPECT_EQ(opencl::cache_folder("programs"), "/own/programs");
  own.set("");
  EXPECT_EQ(opencl::cache_folder("programs"), "");
  own.set(nullptr);
  EXPECT_EQ(opencl::cache_folder("programs"), "/xdg/weft/programs");
  xdg.set("relative");
  EXPECT_EQ(opencl::cache_folder("programs"), "/home/.cache/weft/programs");
  home.set(nullptr);
  EXPECT_EQ(opencl::cache_folder("programs"), "");
}

TEST_F(ProgramsOnDisk, ServeAnotherContextAndAreRebuiltIfDamaged) {
  const Variable own("WEFT_CACHE_DIR", (scratch / "cache").c_str());
  const auto answer = [] {
    const auto device = opencl::open_device();
    const opencl::Memory memory = device->allocate(sizeof(int));
    const auto queue = device->make_queue();
    opencl::Kernel(*device, {"__kernel void answer(TENSOR(int, y)) { *y = 42; }"}, "answer")
        .launch({.inputs = {}, .outputs = {}, .queue = queue.get()}, opencl::Grid::linear(1, 1),
                memory.buffer());
    int value = 0;
    queue->read(memory.buffer(), &value, sizeof value);
    queue->finish();
    return value;
  };
  EXPECT_EQ(answer(), 42);
  // A program that is built again gets a new file.
  const fs::path file = files().at(0);
  fs::create_hard_link(file, scratch / "link");
  EXPECT_EQ(answer(), 42);
  EXPECT_TRUE(fs::equivalent(file, scratch / "link"));
  fs::resize_file(file, fs::file_size(file) - 1);
  EXPECT_EQ(answer(), 42);
  EXPECT_FALSE(fs::equivalent(file, scratch / "link"));
}

}  // namespace
}  // namespace weft::test
