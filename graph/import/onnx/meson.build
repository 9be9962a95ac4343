graph_sources += files(
  'node.cpp',
  'onnx_file.cpp',
  'parse_graph.cpp',
  'parse_tensor.cpp',
  'repeats.cpp',
  'saved/format.cpp',
  'saved/own_operators.cpp',
  'saved/saved_file.cpp',
  'translators.cpp',
)

# The translators, by kind of operator.
graph_sources += files(
  'operators/activation.cpp',
  'operators/arithmetic.cpp',
  'operators/attention.cpp',
  'operators/contributed.cpp',
  'operators/conv_transpose.cpp',
  'operators/conversion.cpp',
  'operators/dense.cpp',
  'operators/detection.cpp',
  'operators/fourier.cpp',
  'operators/indexing.cpp',
  'operators/logic.cpp',
  'operators/normalization.cpp',
  'operators/pooling.cpp',
  'operators/recurrent.cpp',
  'operators/reduction.cpp',
  'operators/resize.cpp',
  'operators/shape.cpp',
)
