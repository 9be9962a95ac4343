#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include <weft/state.hpp>
#include <weft/weights.hpp>

#include "compute/huge_page_pool.hpp"
#include "tests/faults/networks.hpp"

namespace weft::test {
namespace {

constexpr long kTrials = 40;

TEST(HostMemory, MayRunOutWhileAGraphIsBuiltAndCompiled) {
  const Tensor x = Random().floats({1, 16, 8, 8});
  const Tensor expected = result_on_cpu(classifier(), x);
  sweep(heap, kTrials, [&] {
    const GraphContext context = on_cpu();
    const Graph graph = attempt(classifier);
    Session session{attempt([&] { return compile(graph, context); })};
    EXPECT_EQ(relative_error(result_of(session, x), expected), 0);
  });
}

TEST(HostMemory, MayRunOutWhileASessionPacksAndPlans) {
  const Graph graph = classifier();
  const Tensor one = Random().floats({1, 16, 8, 8});
  const Tensor two = channels_last(Random().floats({2, 16, 8, 8}));
  const Tensor of_one = result_on_cpu(graph, one);
  const Tensor of_two = result_on_cpu(graph, two);
  sweep(heap, kTrials, [&] {
    const GraphContext context = on_cpu();
    const Model model = compile(graph, context);
    Session session = attempt([&] { return Session{model}; });
    expect_result(session, one, of_one);
    expect_result(session, two, of_two);
    attempt([&] { return session.profile({{"x", one}}); });
    expect_result(session, one, of_one);
  });
}

TEST(HostMemory, MayRunOutWhileWorkersPackLargeWeights) {
  Random random;
  Graph graph;
  const Tensor ones = random.tensor({DataType::F32, {128}}, 0.5, 1);
  const Value input = graph.input("x", {1, 128, 6, 6});
  graph.hints().convolution = ConvolutionMethod::WINOGRAD;
  graph.output("y",
               batch_norm(conv2d(input, random.floats({128, 128, 3, 3})), ones, ones, ones, ones));
  const Tensor x = random.floats({1, 128, 6, 6});
  const Tensor expected = result_on_cpu(graph, x);
  const GraphContext context = on_cpu();
  const auto scenario = [&] {
    const Model model = compile(graph, context);
    Session session = attempt([&] { return Session{model}; });
    expect_result(session, x, expected);
  };
  sweep(heap, 4, scenario);
  sweep(mappings, 1, scenario);
}

TEST(HostMemory, MayRunOutBehindASplitAndLoseNoState) {
  Graph graph;
  const State total;
  const Value x = graph.input("x", {4});
  const Value sum = total.read(x, x.info()) + x;
  total.write(sum);
  graph.output("y", -first_rows(sum, graph.input("n", {}, DataType::I32)));
  const Model model = compile(graph, on_cpu(1));
  const std::vector<float> ones(4, 1);
  sweep(heap, kTrials, [&] {
    Session session{model};
    for (const std::int32_t n : {1, 2, 3}) {
      attempt([&] { session.run({{"x", ones}, {"n", TensorView(&n, Shape{})}}); });
      EXPECT_EQ(to_reals(session.output("y")), Reals(n, -n));
    }
  });
}

TEST(HostMemory, MayRunOutWhileWeightsAreNamed) {
  const std::vector<std::string> names = {"c", "a", "b"};
  const std::vector<Tensor> tensors = {Random().floats({1}), Random().floats({2}),
                                       Random().floats({3})};
  sweep(heap, kTrials, [&] {
    Weights weights;
    for (std::size_t i = 0; i < names.size(); ++i)
      attempt([&] { weights.set(names[i], tensors[i]); });
    for (std::size_t i = 0; i < names.size(); ++i)
      EXPECT_EQ(weights[names[i]].data, tensors[i].data);
  });
}

TEST(HostMemory, MayRunOutWhileThreadsStart) {
  sweep(heap, kTrials,
        [] { EXPECT_EQ(attempt([] { return on_cpu(4); }).thread_pool().threads(), 4); });
}

TEST(HostMemory, AThreadThatCannotStartIsALackOfMemory) {
  pthread_attr_t usual;
  pthread_attr_t vast;
  ASSERT_EQ(pthread_getattr_default_np(&usual), 0);
  ASSERT_EQ(pthread_getattr_default_np(&vast), 0);
  pthread_attr_setstacksize(&vast, SIZE_MAX - (SIZE_MAX >> 4));
  ASSERT_EQ(pthread_setattr_default_np(&vast), 0);
  EXPECT_THROW(make_thread_pool(3), OutOfMemoryError);
  pthread_setattr_default_np(&usual);
  EXPECT_EQ(make_thread_pool(3)->threads(), 3);
}

TEST(HostMemory, SmallBlocksOfPackedWeightsGiveTheirPagesBack) {
  HugePagePool pool;
  const HugePagePool::Block lasting = pool.allocate(1 << 20);
  const long page = sysconf(_SC_PAGESIZE);
  std::vector<HugePagePool::Block> blocks;
  for (std::size_t i = 0; i < 16; ++i) {
    std::memset(blocks.emplace_back(pool.allocate(page / 4)).data.get(), 1, page / 4);
  }
  // A page that has gone back reads as zeros.
  const auto* bytes = static_cast<const char*>(blocks.front().data.get());
  const HugePagePool::Block survivor = blocks[5];
  blocks.clear();
  EXPECT_EQ(std::count(bytes, bytes + 4 * page, 1), page);
  EXPECT_EQ(bytes[page + page / 4], 1);
}

}  // namespace
}  // namespace weft::test
