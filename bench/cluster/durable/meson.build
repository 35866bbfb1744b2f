durable_bench = executable(
  'durable',
  files('main.c', 'postgres.c', 'sqlite.c', 'trial.c'),
  dependencies: [bench_common_dep, cluster_internal_dep],
)

test('durable', find_program('smoke-test'), args: durable_bench, suite: 'bench', timeout: 300)
