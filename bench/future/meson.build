future_rounds = static_library(
  'future-rounds',
  files('main.c', 'rounds.c'),
  dependencies: bench_common_dep,
  pic: false,
  kwargs: race_settings,
)
future_rounds_dep = declare_dependency(link_whole: future_rounds, dependencies: bench_common_dep)

foreach name, measurement : {'future-rondo': 'timing.c', 'allocations-rondo': 'allocations.c'}
  race_programs += executable(
    name,
    files('adapters/rondo.c', measurement),
    dependencies: [future_rounds_dep, rondo_dep],
    kwargs: race_settings,
  )
endforeach

if 'folly' in conda_peers
  library = 'libfolly-future-adapter.so'
  race_programs += executable(
    'future-folly',
    'timing.c',
    link_with: custom_target(
      input: 'adapters/folly.cpp',
      output: library,
      depfile: 'folly-future-adapter.d',
      command: [conda_compile, '-Wl,-soname,' + library, conda_peers['folly']],
    ),
    link_args: conda_link_args,
    dependencies: future_rounds_dep,
    kwargs: race_settings,
  )
endif

if add_languages('java', required: false, native: false)
  subdir('jdk')
endif
