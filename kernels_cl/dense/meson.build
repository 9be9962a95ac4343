weft_sources += files('function.cpp', 'product.cpp', 'schedule.cpp', 'select.cpp', 'weights.cpp')
cl_sources += files(
  'epilogue.cl',
  'pack_weights.cl',
  'product.cl',
  'staged.cl',
  'streamed.cl',
)
