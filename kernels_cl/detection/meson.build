weft_sources += files('engines.cpp', 'non_zero.cpp', 'ranking.cpp', 'suppression.cpp', 'top_k.cpp')
cl_sources += files(
  'box_decode.cl',
  'box_storage.cl',
  'detection_rows.cl',
  'non_zero.cl',
  'ranking.cl',
  'suppression.cl',
  'top_k.cl',
)
