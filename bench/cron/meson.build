cron_bench = executable('cron', 'main.c', dependencies: [bench_common_dep, rondo_internal_dep])

test('cron', cron_bench, args: ['--repeats', '1', '--duration', '1ms'], suite: 'bench')
