weft_sources += files(
  'box_transform.cpp',
  'generate_proposals.cpp',
  'non_max_suppression.cpp',
  'non_zero.cpp',
  'planning.cpp',
  'prior_boxes.cpp',
  'reference_steps.cpp',
  'rules.cpp',
  'selection.cpp',
  'sequence.cpp',
  'ssd_postprocess.cpp',
  'top_k.cpp',
)
