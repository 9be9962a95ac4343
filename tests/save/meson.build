if not has_importers
  subdir_done()
endif
test_sources += files('operators_test.cpp', 'quantize_test.cpp', 'save_test.cpp')

# Whole networks would take minutes under an emulator.
if not meson.is_cross_build()
  test(
    'saved_examples',
    executable(
      'saved_examples_tests',
      'examples_test.cpp',
      dependencies: [support_dep, examples_dep],
      override_options: unoptimised,
    ),
    args: '--gtest_brief=1',
    timeout: 600,
  )
endif
