weft_sources += files(
  'constant.cpp',
  'data_type.cpp',
  'dims.cpp',
  'elements.cpp',
  'files/atomic_file.cpp',
  'files/load_npy.cpp',
  'files/mapped_file.cpp',
  'files/safetensors.cpp',
  'files/save_npy.cpp',
  'files/weights.cpp',
  'half.cpp',
  'host_memory.cpp',
  'huge_page_pool.cpp',
  'operator.cpp',
  'relayout.cpp',
  'shape_rules.cpp',
  'temporary_tensor.cpp',
  'tensor.cpp',
  'tensor_info.cpp',
  'threads/cores.cpp',
  'threads/float_mode.cpp',
  'threads/thread_pool.cpp',
  'window.cpp',
)
planning_sources += files(
  'budget.cpp',
  'faults.cpp',
  'files/load_file.cpp',
  'large_vector.cpp',
  'message.cpp',
  'printable.cpp',
)
foreach family : families
  subdir(family)
endforeach
