if has_importers
  graph_sources += files(
    'encode.cpp',
    'file_contents.cpp',
    'imported_forms.cpp',
    'save_model.cpp',
    'standard_forms.cpp',
  )
endif
