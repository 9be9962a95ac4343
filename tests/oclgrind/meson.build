# scripts/check_oclgrind runs these. Their program also runs on any real device.
if has_opencl
  test_sources += files('small_forms_test.cpp', 'small_steps_test.cpp')
endif
