race_jansson_dep = dependency('jansson', required: false)

if race_jansson_dep.found() and jemalloc_dep.found()
  race = executable(
    'race',
    files('catalog.c', 'contenders.c', 'launch.c', 'main.c', 'report.c', 'results.c', 'scenarios.c', 'targets.c', 'verdicts.c'),
    dependencies: [bench_common_dep, race_jansson_dep],
  )
  alias_target('peers', race, race_programs)
endif
