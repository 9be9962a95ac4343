if has_importers
  graph_sources += files(
    'encode.cpp',
    'file_contents.cpp',
    'forms/elementwise.cpp',
    'forms/mixing.cpp',
    'forms/moving.cpp',
    'imported_forms.cpp',
    'save_model.cpp',
    'standard_forms.cpp',
  )
endif
