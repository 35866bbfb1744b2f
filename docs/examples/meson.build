check_example = find_program('check')

examples = {'jobs': [], 'page': [], 'reconcile': [], 'texts': []}
libuv_dep = dependency('libuv', required: false, include_type: 'system')
if libuv_dep.found()
  examples += {'event_loop': libuv_dep}
endif
if rondo_cluster_dep.found()
  examples += {'orders': [rondo_cluster_dep, sqlite_dep], 'replicas': rondo_cluster_dep}
endif

foreach name, deps : examples
  example = executable(name, name + '.c', dependencies: [rondo_dep, jemalloc_dep, deps])
  test(
    'example ' + name,
    check_example,
    args: [example, files(name + '.expected')],
    suite: 'quick',
  )
endforeach

if rondo_ops_dep.found()
  subdir('signup')
endif
