bench_common_needs = [dependency('threads'), cc.find_library('m'), jemalloc_dep]

# Headers are included as "common/flags.h".
bench_include = include_directories('..')

bench_common = static_library(
  'bench-common',
  files('clock.c', 'cpu.c', 'flags.c', 'heap.c', 'must.c', 'summary.c', 'table.c', 'units.c'),
  include_directories: bench_include,
  dependencies: bench_common_needs,
)

bench_common_dep = declare_dependency(
  link_with: bench_common,
  include_directories: bench_include,
  dependencies: bench_common_needs,
)

subdir('jdk')
