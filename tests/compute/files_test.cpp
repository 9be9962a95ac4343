#include <weft/npy.hpp>
#include <weft/weights.hpp>

#include "tests/fixtures/layouts.hpp"
#include "tests/fixtures/random.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/reals.hpp"
#include "tests/support/scratch_folder.hpp"

namespace weft::test {
namespace {

using namespace std::string_literals;

std::string size_field(std::uint64_t size, int bytes) {
  return {reinterpret_cast<const char*>(&size), static_cast<std::size_t>(bytes)};
}

std::string npy(int version, const std::string& header, const std::string& data) {
  return "\x93NUMPY"s + static_cast<char>(version) + '\0' +
         size_field(header.size(), version == 1 ? 2 : 4) + header + data;
}

std::string safetensors(const std::string& header, const std::string& data) {
  return size_field(header.size(), 8) + header + data;
}

class Files : public testing::Test {
 protected:
  Tensor read_npy(const std::string& bytes) { return load_npy(folder.write("a.npy", bytes)); }
  Weights read_weights(const std::string& bytes) {
    return load_safetensors(folder.write("w" + std::to_string(++count) + ".safetensors", bytes));
  }

  ScratchFolder folder;
  int count = 0;
};

TEST_F(Files, NpyRoundTripsAnyTypeAndLayout) {
  using enum DataType;
  Random random;
  for (int trial = 0; trial < 60; ++trial) {
    const DataType type = random.pick({F32, F16, F64, I8, U8, I16, U16, I32, U32, I64, U64, BOOL});
    const Tensor tensor = random.bits(random.layout({type, random.shape(trial % 5, 0, 4)}));
    save_npy(folder / "a.npy", tensor);
    EXPECT_TRUE(same_bits(load_npy(folder / "a.npy"), tensor)) << to_string(tensor.info);
  }
  save_npy(folder / "a.npy", tensor_of({BF16, {2}}, {1.5, -3}));
  EXPECT_TRUE(same_bits(load_npy(folder / "a.npy"), tensor_of({F32, {2}}, {1.5, -3})));
}

TEST_F(Files, NpyInFortranOrderBigEndianAndEveryVersion) {
  for (const int version : {1, 2, 3}) {
    const Tensor tensor =
        read_npy(npy(version, "{'descr': '>i2', 'fortran_order': True, 'shape': (2L, 3L), }\n",
                     "\0\1\0\4\0\2\0\5\0\3\1\0"s));
    EXPECT_EQ(tensor.info.shape, (Shape{2, 3}));
    EXPECT_EQ(to_reals(tensor), (Reals{1, 2, 3, 4, 5, 256}));
  }
  EXPECT_EQ(
      to_reals(read_npy(npy(1, "{'descr': '|u1', 'fortran_order': False, 'shape': ()}", "\7"))),
      Reals{7});
}

TEST_F(Files, NpyFaultsAreNamed) {
  const auto with_type = [](const std::string& type) {
    return npy(1, "{'descr': " + type + ", 'fortran_order': False, 'shape': (2,), }", "12345678");
  };
  EXPECT_TRUE(fails_with([&] { read_npy(with_type("'<c8'")); }, {"a.npy", "<c8"}));
  EXPECT_TRUE(fails_with([&] { read_npy(with_type("[('a', '<f4')]")); }, {"records"}));
  EXPECT_TRUE(fails_with([&] { read_npy(with_type("'<f8'")); }, {"cut off"}));
  EXPECT_TRUE(fails_with([&] { read_npy("PK\3\4"); }, {".npz"}));
  EXPECT_TRUE(fails_with([&] { load_npy(folder / "none.npy"); }, {"none.npy", "No such file"}));
  EXPECT_TRUE(
      fails_with([&] { save_npy(folder / "no/a.npy", tensor_of({}, {1})); }, {"cannot write"}));
  const std::string whole = with_type("'<f4'");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_TRUE(fails_with([&] { read_npy(whole.substr(0, size)); }, {"cannot load"})) << size;
  }
}

const std::string kHeader =
    R"({"__metadata__": {"format": "pt"}, "b": {"dtype": "U8", "shape": [], "data_offsets": [8, 9]},)"
    R"( "a": {"dtype": "F32", "shape": [1, 2], "data_offsets": [0, 8]}})";
const std::string kData = "\0\0\x80\x3f\0\0\0\xc0\5"s;

TEST_F(Files, SafetensorsWithAnyHeaderPadding) {
  for (int padding = 0; padding < 8; ++padding) {
    const Weights weights = read_weights(safetensors(kHeader + std::string(padding, ' '), kData));
    EXPECT_EQ(weights.names(), (std::vector{"a"s, "b"s}));
    weights["a"].release_pages();
    EXPECT_EQ(weights["a"].elements<const float>()[1], -2);
    EXPECT_EQ(to_reals(weights["b"]), Reals{5});
    EXPECT_TRUE(fails_with([&] { weights["aa"]; }, {"no tensor \"aa\"", "nearest is \"b\""}));
  }
}

TEST_F(Files, OtherFilesAreNamedForWhatTheyAre) {
  const std::pair<std::string, std::string> files[] = {
      {"", "empty"},
      {"\x93NUM", "cut off"},
      {std::string(99, '\0'), "unfinished download"},
      {"version https://git-lfs.github.com/spec/v1", "Git LFS pointer"},
      {"\xef\xbb\xbf\r\n<html>", "web page"},
      {R"({"error": "Entry not found"})", "JSON"},
      {"PK\3\4archive/data.pkl", "PyTorch checkpoint"},
      {"\x1c\0\0\0TFL3\0\0"s, "a TFLite model"},
      {"\x08\x0a\x12\x07pytorch", "an ONNX model"}};
  for (const auto& file : files) {
    EXPECT_TRUE(fails_with([&] { read_npy(file.first); }, {file.second}));
    EXPECT_TRUE(fails_with([&] { read_weights(file.first); }, {file.second}));
  }
  // The size of this header is the letter <.
  EXPECT_TRUE(fails_with([&] { read_npy(safetensors(std::string(60, '{'), "")); },
                         {"a safetensors file, not a .npy file"}));
}

TEST_F(Files, SafetensorsDoNotOverlap) {
  const std::string entry = R"({"dtype": "F32", "shape": [2], "data_offsets": [1, 9]})";
  const std::string header = R"({"a": )" + entry + R"(, "b": )" + entry + "}";
  EXPECT_TRUE(fails_with([&] { read_weights(safetensors(header, kData)); }, {"\"b\"", "overlaps"}));
}

TEST_F(Files, SafetensorsFaultsAreNamed) {
  const auto load = [&](const std::string& entry) {
    read_weights(safetensors("{\"w\": " + entry + "}", kData));
  };
  EXPECT_TRUE(
      fails_with([&] { load(R"({"dtype": "F8_E4M3", "shape": [], "data_offsets": [0, 1]})"); },
                 {"\"w\"", "F8_E4M3"}));
  EXPECT_TRUE(fails_with([&] { load(R"({"dtype": "F32", "shape": [3], "data_offsets": [0, 8]})"); },
                         {"do not span"}));
  EXPECT_TRUE(fails_with([&] { load(R"({"dtype": "U8", "shape": [-1], "data_offsets": [0, 1]})"); },
                         {"whole number"}));
  EXPECT_TRUE(fails_with(
      [&] {
        load(
            R"({"dtype": "U8", "shape": [], "data_offsets": [18446744073709551614, 18446744073709551615]})");
      },
      {"whole number"}));
  EXPECT_TRUE(fails_with([&] { load("7"); }, {"\"w\""}));
  EXPECT_TRUE(
      fails_with([&] { read_weights("<!DOCTYPE html><html>"); }, {"not a safetensors file"}));
  const std::string whole = safetensors(kHeader, kData);
  for (std::size_t size = 9; size < whole.size(); ++size) {
    EXPECT_TRUE(fails_with([&] { read_weights(whole.substr(0, size)); }, {"cut off"})) << size;
  }
}

}  // namespace
}  // namespace weft::test
