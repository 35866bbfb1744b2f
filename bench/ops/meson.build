curl_dep = dependency('libcurl', required: false)
if not curl_dep.found() or not rondo_ops_dep.found()
  subdir_done()
endif

scrape = executable(
  'scrape',
  files('cost.c', 'main.c', 'service.c', 'time.c'),
  dependencies: [bench_common_dep, rondo_ops_dep, curl_dep],
)

test('scrape', find_program('smoke-test'), args: scrape, suite: 'bench', timeout: 120)
