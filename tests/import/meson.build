# The Python tests beside this file drive the command; scripts/test runs them.
if has_importers
  test_sources += files('nnfw_test.cpp')
endif
