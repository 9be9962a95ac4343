#include <weft/opencl.hpp>

#include "tests/graph/graph_test.hpp"

namespace weft::test {
namespace {

// A program with OpenCL objects of its own.
class Interop : public testing::Test {
 protected:
  ~Interop() override {
    for (cl_event event : events) clReleaseEvent(event);
    clReleaseMemObject(input);
    clReleaseMemObject(output);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
  }

  // y = relu(x) + relu(x), with the last node on `target`.
  Session session_with(TargetHint target, const CompileOptions& options = {.strict = true}) {
    Graph graph;
    const Value x = relu(graph.input_like("x", info)).on(TargetHint::OPENCL);
    graph.output("y", (x + x).on(target));
    return Session{compile(graph, GraphContext{{.opencl_device = device}}, options),
                   opencl::adopt_queue(*device, queue)};
  }

  cl_mem make_buffer() const {
    return clCreateBuffer(context, CL_MEM_READ_WRITE, 32, nullptr, nullptr);
  }
  void write(cl_mem buffer, const std::vector<float>& values) const {
    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4 * values.size(), values.data(), 0, nullptr,
                         nullptr);
  }
  std::vector<float> read(cl_mem buffer) const {
    std::vector<float> values(8);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 32, values.data(), 0, nullptr, nullptr);
    return values;
  }
  cl_event keep(cl_event event) { return events.emplace_back(event); }
  static cl_int status_of(cl_event event) {
    cl_int status = 0;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    return status;
  }

  const TensorInfo info{DataType::F32, {4}};
  cl_device_id device_id = opencl::handle_of(*opencl_device());
  cl_context context = clCreateContext(nullptr, 1, &device_id, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device_id, 0, nullptr);
  std::shared_ptr<const opencl::Device> device = opencl::adopt_device(context, device_id);
  cl_mem input = make_buffer();
  cl_mem output = make_buffer();
  std::vector<cl_event> events;
};

TEST_F(Interop, RunsOnTheCallersBuffersWithNoCopyToTheHost) {
  // The host cannot even read or map these.
  cl_mem sealed_input = clCreateBuffer(context, CL_MEM_HOST_NO_ACCESS, 32, nullptr, nullptr);
  cl_mem sealed_output = clCreateBuffer(context, CL_MEM_HOST_NO_ACCESS, 32, nullptr, nullptr);
  write(input, {9, 1, -2, 3, 4, 9, 9, 9});
  clEnqueueCopyBuffer(queue, input, sealed_input, 0, 0, 32, 0, nullptr, nullptr);
  clEnqueueCopyBuffer(queue, input, sealed_output, 0, 0, 32, 0, nullptr, nullptr);

  Session session = session_with(TargetHint::OPENCL, {.strict = true, .fuse = false});
  session.run({{"x", {sealed_input, 4}, info}},
              {{"y", {sealed_output, 0}, info.with_strides({2})}});

  clEnqueueCopyBuffer(queue, sealed_output, output, 0, 0, 32, 0, nullptr, nullptr);
  EXPECT_EQ(read(output), (std::vector<float>{2, 1, 0, 3, 6, 9, 8, 9}));
  EXPECT_EQ(count_steps(session.plan(), PlanStep::Kind::TRANSFER), 0);
  EXPECT_EQ(session.plan().host_bytes, 0U);
  clReleaseMemObject(sealed_input);
  clReleaseMemObject(sealed_output);
}

TEST_F(Interop, RefusesBuffersAndQueuesThatDoNotFit) {
  Session session = session_with(TargetHint::OPENCL);
  const opencl::Memory foreign = opencl_device()->allocate(16);
  EXPECT_TRUE(
      fails_with([&] { session.run({{"x", {input, 20}, info}}); }, {"bytes 20 to 36", "has 32"}));
  EXPECT_TRUE(fails_with([&] { session.run({{"x", {input, 2}, info}}); }, {"not aligned"}));
  EXPECT_TRUE(
      fails_with([&] { session.run({{"x", foreign.buffer(), info}}); }, {"another context"}));
  EXPECT_TRUE(fails_with([&] { session.run({{"x", {input}, info}}, {{"y", {input, 8}, info}}); },
                         {"overlaps"}));
  EXPECT_TRUE(
      fails_with([&] { opencl::adopt_queue(*opencl_device(), queue); }, {"another context"}));
}

TEST_F(Interop, AnAsynchronousRunWaitsForItsEventsAndGivesOne) {
  for (const TargetHint last : {TargetHint::OPENCL, TargetHint::CPU}) {
    Session session = session_with(last);
    std::vector<float> x(4);
    std::vector<float> y(4, -1);
    cl_event gate = keep(clCreateUserEvent(context, nullptr));
    cl_event done = keep(opencl::run_async(session, {{"x", x}}, {{"y", y}}, {&gate, 1}));
    EXPECT_GT(status_of(done), CL_COMPLETE);
    EXPECT_EQ(y[0], -1);

    std::ranges::fill(x, 100);

    clSetUserEventStatus(gate, CL_COMPLETE);
    ASSERT_EQ(clWaitForEvents(1, &done), CL_SUCCESS);
    EXPECT_EQ(y, std::vector<float>(4, 200));
    EXPECT_EQ(to_reals(session.output("y")), Reals(4, 200));
  }
}

TEST_F(Interop, TheCallersQueueMayWaitForARunWithCpuSteps) {
  write(input, {1, -2, 3, 4});
  Session session = session_with(TargetHint::CPU);
  cl_event gate = keep(clCreateUserEvent(context, nullptr));
  cl_event done =
      keep(opencl::run_async(session, {{"x", {input}, info}}, {{"y", {output}, info}}, {&gate, 1}));
  std::vector<float> y(4);
  clEnqueueReadBuffer(queue, output, CL_FALSE, 0, 16, y.data(), 1, &done, nullptr);
  clSetUserEventStatus(gate, CL_COMPLETE);
  clFinish(queue);
  EXPECT_EQ(y, (std::vector<float>{2, 0, 6, 8}));
}

TEST_F(Interop, AnAsynchronousRunCrossesASplitOnTheCallersBuffers) {
  write(input, {1, -2, 3, 4});
  write(output, std::vector<float>(8, 9));
  Graph graph;
  const Value count = graph.input("n", {}, DataType::I32);
  graph.output("y", relu(first_rows(graph.input_like("x", info), count)));
  Session session{
      compile(graph, GraphContext{{.target = TargetHint::OPENCL, .opencl_device = device}})};
  const std::vector<std::int32_t> three{3};
  cl_event gate = keep(clCreateUserEvent(context, nullptr));
  keep(opencl::run_async(session, {{"x", {input}, info}, {"n", three}},
                         {{"y", {output}, {DataType::F32, {3}}}}, {&gate, 1}));
  clSetUserEventStatus(gate, CL_COMPLETE);
  session.wait();
  EXPECT_EQ(read(output), (std::vector<float>{1, 0, 3, 9, 9, 9, 9, 9}));
  EXPECT_EQ(count_steps(session.plan(), PlanStep::Kind::TRANSFER), 0);
}

TEST_F(Interop, RunsOnTheDeviceQueueUp) {
  write(input, {1, -2, 3, 4, 0, 0, 0, 0});
  Session session = session_with(TargetHint::OPENCL);
  cl_event gate = keep(clCreateUserEvent(context, nullptr));
  keep(opencl::run_async(session, {{"x", {input}, info}}, {{"y", {output}, info}}, {&gate, 1}));
  keep(opencl::run_async(session, {{"x", {output}, info}}, {{"y", {input, 16}, info}}));
  clSetUserEventStatus(gate, CL_COMPLETE);
  session.wait();
  EXPECT_EQ(read(input), (std::vector<float>{1, -2, 3, 4, 4, 0, 12, 16}));
}

TEST_F(Interop, AFailedAsynchronousRunFailsItsEventAndThrowsOnWait) {
  Session session = session_with(TargetHint::OPENCL, {.stop_at_non_finite = true});
  const std::vector<float> x(4, 3e38F);
  cl_event done = keep(opencl::run_async(session, {{"x", x}}));
  EXPECT_TRUE(fails_with([&] { session.wait(); }, {"gave inf"}));
  EXPECT_LT(status_of(done), 0);
  EXPECT_EQ(to_reals(result_of(session, tensor_of(info, {1, 1, 1, 1}))), Reals(4, 2));
}

}  // namespace
}  // namespace weft::test
