#include <flatbuffers/flatbuffers.h>
#include <nnfw.h>

#include <array>

#include "tests/support/scratch_folder.hpp"

namespace weft::test {
namespace {

using Floats = std::vector<float>;

constexpr int kNeg = 59;
constexpr int kWhere = 109;
constexpr std::int8_t kInt64 = 4;

// y = one operator of x, which is float32 [1, 1, 2, 2]. It may have another input that nothing
// reads.
std::string model_of(int operator_code, bool has_spare_input = false) {
  using Offset = flatbuffers::Offset<void>;
  flatbuffers::FlatBufferBuilder builder;
  const auto table = [&](std::initializer_list<std::pair<int, Offset>> fields, int code = 0,
                         std::int8_t type = 0) {
    const auto start = builder.StartTable();
    for (const auto& [field, offset] : fields)
      builder.AddOffset(flatbuffers::FieldIndexToOffset(field), offset);
    builder.AddElement(flatbuffers::FieldIndexToOffset(3), code, 0);
    builder.AddElement<std::int8_t>(flatbuffers::FieldIndexToOffset(1), type, 0);
    return Offset(builder.EndTable(start));
  };
  const auto integers = [&](const std::vector<int>& list) {
    return builder.CreateVector(list).Union();
  };
  const auto tables = [&](const std::vector<Offset>& list) {
    return builder.CreateVector(list).Union();
  };
  const auto tensor = [&](const char* name, std::int8_t type = 0) {
    return table({{0, integers({1, 1, 2, 2})}, {3, builder.CreateString(name).Union()}}, 0, type);
  };
  const Offset y = operator_code == kWhere ? tensor("y", kInt64) : tensor("y");
  const Offset only = table({{1, integers({0})}, {2, integers({1})}});
  const Offset subgraph = table({{0, tables({tensor("x"), y, tensor("spare")})},
                                 {1, has_spare_input ? integers({0, 2}) : integers({0})},
                                 {2, integers({1})},
                                 {3, tables({only})}});
  builder.Finish(table({{1, tables({table({}, operator_code)})},
                        {2, tables({subgraph})},
                        {4, tables({table({})})}}),
                 "TFL3");
  return {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()};
}

// The ONNX file of y = Conv(x, x).
std::string onnx_model() {
  const auto field = [](int number, const std::string& bytes) {
    return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(bytes.size())} + bytes;
  };
  const auto number = [](int at, char value) {
    return std::string{static_cast<char>(at << 3), value};
  };
  std::string shape;
  for (const char extent : {'\1', '\1', '\2', '\2'}) shape += field(1, number(1, extent));
  const std::string x = field(1, "x") + field(2, field(1, number(1, 1) + field(2, shape)));
  const std::string node = field(1, "x") + field(1, "x") + field(2, "y") + field(4, "Conv");
  return number(1, 8) + field(7, field(1, node) + field(11, x) + field(12, field(1, "y"))) +
         field(8, number(2, 17));
}

class Nnfw : public testing::Test {
 protected:
  Nnfw() { EXPECT_EQ(nnfw_create_session(&session), kOk); }
  ~Nnfw() override { EXPECT_EQ(nnfw_close_session(session), kOk); }

  NNFW_STATUS load(int operator_code = kNeg, bool has_spare_input = false) {
    return nnfw_load_model_from_file(
        session, folder.write("model.bin", model_of(operator_code, has_spare_input)).c_str());
  }
  void bind() {
    EXPECT_EQ(nnfw_set_input(session, 0, NNFW_TYPE_TENSOR_FLOAT32, x.data(), 4 * x.size()), kOk);
    EXPECT_EQ(nnfw_set_output(session, 0, NNFW_TYPE_TENSOR_FLOAT32, y.data(), 4 * y.size()), kOk);
  }
  bool last_error_has(const std::string& phrase) {
    std::array<char, 1000> text{};
    EXPECT_EQ(nnfw_get_last_error_message(session, text.data(), text.size()), kOk);
    return std::string(text.data()).find(phrase) != std::string::npos;
  }

  static constexpr NNFW_STATUS kOk = NNFW_STATUS_NO_ERROR;
  ScratchFolder folder;
  nnfw_session* session = nullptr;
  Floats x = {1, 2, 3, 4, 5, 6};
  Floats y = Floats(6);
};

TEST_F(Nnfw, RunsAPackageWithOversizedBuffersThatStayBound) {
  std::filesystem::create_directory(folder / "metadata");
  folder.write("metadata/MANIFEST", R"({"models": ["net.tflite"], "model-types": ["tflite"]})");
  folder.write("net.tflite", model_of(kNeg));
  ASSERT_EQ(nnfw_load_model_from_file(session, (folder / "").c_str()), kOk);
  std::uint32_t count = 0;
  nnfw_tensorinfo info{};
  EXPECT_EQ(nnfw_output_size(session, &count), kOk);
  EXPECT_EQ(count, 1U);
  EXPECT_EQ(nnfw_output_tensorinfo(session, 0, &info), kOk);
  EXPECT_EQ(std::vector(info.dims, info.dims + info.rank), (std::vector{1, 1, 2, 2}));
  EXPECT_EQ(nnfw_set_available_backends(session, "npu;acl_cl;cpu"), kOk);
  ASSERT_EQ(nnfw_prepare(session), kOk);
  bind();
  EXPECT_EQ(nnfw_run(session), kOk);
  EXPECT_EQ(y, (Floats{-1, -2, -3, -4, 0, 0}));

  x[0] = 9;
  EXPECT_EQ(nnfw_run_async(session), kOk);
  EXPECT_EQ(nnfw_run(session), NNFW_STATUS_INVALID_STATE);
  EXPECT_EQ(nnfw_await(session), kOk);
  EXPECT_EQ(y[0], -9);
}

TEST_F(Nnfw, KeepsToItsLimits) {
  EXPECT_EQ(nnfw_set_config(session, "max_rank", "9"), NNFW_STATUS_ERROR);
  EXPECT_EQ(nnfw_set_config(session, "max_memory", "1GB"), NNFW_STATUS_ERROR);
  EXPECT_EQ(nnfw_set_config(session, "max_memory", "15"), kOk);
  ASSERT_EQ(load(), kOk);
  EXPECT_EQ(nnfw_set_config(session, "max_nodes", "9"), NNFW_STATUS_INVALID_STATE);
  EXPECT_EQ(nnfw_prepare(session), NNFW_STATUS_ERROR);
  EXPECT_TRUE(last_error_has("the limit on memory is 15"));
}

TEST_F(Nnfw, TakesAnotherLayoutAndNewShapes) {
  ASSERT_EQ(load(), kOk);
  EXPECT_EQ(nnfw_set_input_layout(session, 0, NNFW_LAYOUT_CHANNELS_FIRST), kOk);
  ASSERT_EQ(nnfw_prepare(session), kOk);
  bind();
  EXPECT_EQ(nnfw_run(session), kOk);
  EXPECT_EQ(y, (Floats{-1, -3, -2, -4, 0, 0}));

  nnfw_tensorinfo info{NNFW_TYPE_TENSOR_FLOAT32, 4, {1, 1, 3, 2}};
  EXPECT_EQ(nnfw_apply_tensorinfo(session, 0, info), kOk);
  EXPECT_EQ(nnfw_run(session), kOk);
  EXPECT_EQ(y, (Floats{-1, -4, -2, -5, -3, -6}));
  EXPECT_EQ(nnfw_output_tensorinfo(session, 0, &info), kOk);
  EXPECT_EQ(info.dims[2], 3);

  EXPECT_EQ(nnfw_set_output(session, 0, NNFW_TYPE_TENSOR_FLOAT32, y.data(), 16), kOk);
  EXPECT_EQ(nnfw_run(session), NNFW_STATUS_INSUFFICIENT_OUTPUT_SIZE);
}

TEST_F(Nnfw, AnInputThatNothingReadsMayBeAbsent) {
  ASSERT_EQ(load(kNeg, true), kOk);
  ASSERT_EQ(nnfw_prepare(session), kOk);
  bind();
  EXPECT_EQ(nnfw_set_input(session, 1, NNFW_TYPE_TENSOR_FLOAT32, nullptr, 0), kOk);
  EXPECT_EQ(nnfw_run(session), kOk);
  EXPECT_EQ(y[3], -4);
}

TEST_F(Nnfw, AnOutputWhoseSizeDependsOnTheDataNeedsRoomOnlyForThat) {
  ASSERT_EQ(load(kWhere), kOk);
  ASSERT_EQ(nnfw_prepare(session), kOk);
  std::vector<std::int64_t> found(4);
  x = {0, 0, 7, 0};
  EXPECT_EQ(nnfw_set_input(session, 0, NNFW_TYPE_TENSOR_FLOAT32, x.data(), 16), kOk);
  EXPECT_EQ(nnfw_set_output(session, 0, NNFW_TYPE_TENSOR_INT64, found.data(), 32), kOk);
  EXPECT_EQ(nnfw_run(session), kOk);
  EXPECT_EQ(found, (std::vector<std::int64_t>{0, 0, 1, 0}));

  x[0] = 1;
  nnfw_tensorinfo info{};
  EXPECT_EQ(nnfw_run(session), NNFW_STATUS_INSUFFICIENT_OUTPUT_SIZE);
  EXPECT_EQ(nnfw_output_tensorinfo(session, 0, &info), kOk);
  EXPECT_EQ(info.dims[0], 2);
}

TEST_F(Nnfw, BackendsAreCheckedWhenPreparing) {
  ASSERT_EQ(load(), kOk);
  EXPECT_EQ(nnfw_set_op_backend(session, "NO_SUCH", "cpu"), NNFW_STATUS_ERROR);
  EXPECT_EQ(nnfw_set_op_backend(session, "CONV_2D", "acl_cl"), kOk);
  EXPECT_EQ(nnfw_set_op_backend(session, "NEG", "gpu"), kOk);
  EXPECT_EQ(nnfw_set_default_backend(session, "acl_neon"), kOk);
  EXPECT_EQ(nnfw_prepare(session), NNFW_STATUS_ERROR);
  EXPECT_TRUE(last_error_has("\"gpu\""));
  EXPECT_EQ(nnfw_set_op_backend(session, "NEG", "acl_cl"), kOk);
  EXPECT_EQ(nnfw_prepare(session), kOk);
  EXPECT_EQ(nnfw_set_default_backend(session, "cpu"), NNFW_STATUS_INVALID_STATE);
}

TEST_F(Nnfw, OperatorNamesReachAnOnnxModelOrAreRefused) {
  ASSERT_EQ(nnfw_load_model_from_file(session, folder.write("a.onnx", onnx_model()).c_str()), kOk);
  EXPECT_EQ(nnfw_set_op_backend(session, "SVDF", "cpu"), NNFW_STATUS_ERROR);
  EXPECT_TRUE(last_error_has("SVDF has no counterpart"));
  EXPECT_EQ(nnfw_set_op_backend(session, "CONV_2D", "cpu"), kOk);
  EXPECT_EQ(nnfw_set_op_backend(session, "DEPTHWISE_CONV_2D", "acl_cl"), kOk);
  EXPECT_EQ(nnfw_prepare(session), NNFW_STATUS_ERROR);
  EXPECT_TRUE(last_error_has("both are ONNX's Conv"));
  EXPECT_EQ(nnfw_set_op_backend(session, "DEPTHWISE_CONV_2D", "acl_neon"), kOk);
  ASSERT_EQ(nnfw_prepare(session), kOk);
  bind();
  EXPECT_EQ(nnfw_run(session), kOk);
  EXPECT_EQ(y[0], 30);
}

TEST_F(Nnfw, MistakesAreStatuses) {
  std::uint32_t version = 0;
  EXPECT_EQ(nnfw_query_info_u32(nullptr, NNFW_INFO_ID_VERSION, &version), kOk);
  EXPECT_GT(version, 0U);
  EXPECT_EQ(nnfw_run(nullptr), NNFW_STATUS_UNEXPECTED_NULL);
  EXPECT_EQ(nnfw_load_model_from_file(session, nullptr), NNFW_STATUS_UNEXPECTED_NULL);
  EXPECT_EQ(nnfw_prepare(session), NNFW_STATUS_INVALID_STATE);
  EXPECT_EQ(nnfw_load_model_from_file(session, folder.write("a.circle", "0000CIR0").c_str()),
            NNFW_STATUS_ERROR);
  EXPECT_TRUE(last_error_has(".circle file"));
  std::array<char, 7> start{};
  EXPECT_EQ(nnfw_get_last_error_message(session, start.data(), start.size()), NNFW_STATUS_ERROR);
  EXPECT_STREQ(start.data(), "cannot");

  ASSERT_EQ(load(), kOk);
  EXPECT_EQ(load(), NNFW_STATUS_INVALID_STATE);
  ASSERT_EQ(nnfw_prepare(session), kOk);
  EXPECT_EQ(nnfw_run(session), NNFW_STATUS_ERROR);
  EXPECT_EQ(nnfw_set_input(session, 1, NNFW_TYPE_TENSOR_FLOAT32, x.data(), 16), NNFW_STATUS_ERROR);
  EXPECT_EQ(nnfw_set_input(session, 0, NNFW_TYPE_TENSOR_INT32, x.data(), 16), NNFW_STATUS_ERROR);
  EXPECT_EQ(nnfw_set_input(session, 0, NNFW_TYPE_TENSOR_FLOAT32, x.data(), 15), NNFW_STATUS_ERROR);
  EXPECT_TRUE(last_error_has("takes 16"));
}

}  // namespace
}  // namespace weft::test
