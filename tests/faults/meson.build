# This program replaces operator new and stands between Weft and OpenCL, to make them fail.
test_sources += files(
  'environment_test.cpp',
  'failing_memory.cpp',
  'host_memory_test.cpp',
  'injection.cpp',
  'names_test.cpp',
)
fault_link_args = ['-Wl,--wrap=mmap64', '-Wl,--wrap=munmap']
if has_importers
  test_sources += files('files_test.cpp')
endif
if has_opencl
  test_sources += files('failing_opencl.cpp', 'opencl_test.cpp')
endif
