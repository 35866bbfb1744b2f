# The other benchmarks must build without jansson, and sanitizer builds go without jemalloc.
jansson_dep = dependency('jansson', required: false)
if not jansson_dep.found() or not jemalloc_dep.found()
  subdir_done()
endif

overload = executable(
  'overload',
  files(
    'chart.c',
    'child.c',
    'contender.c',
    'html.c',
    'json.c',
    'main.c',
    'plots.c',
    'pool_executor.c',
    'quantity.c',
    'record.c',
    'results.c',
    'scenario.c',
    'service.c',
    'terminal.c',
    'thread_executor.c',
    'trial.c',
  ),
  dependencies: [bench_common_dep, rondo_static_dep, jansson_dep],
)

test('overload', find_program('smoke-test'), args: overload, suite: 'bench', timeout: 120)
test('size', find_program('size-test'), args: [overload, rondo_command], suite: 'bench', timeout: 120)
