curl_dep = dependency('libcurl', required: get_option('tests'))
if not curl_dep.found()
  subdir_done()
endif

client_deps = [curl_dep, dependency('jansson'), rondo_ops_dep]
client_dep = declare_dependency(
  link_with: static_library('http-client', 'client.c', dependencies: [support_args, client_deps]),
  dependencies: client_deps,
)

with_client = {'backends': [''], 'library': client_dep}
cmocka_suites += {
  'ops/http/actuator': with_client,
  'ops/http/changes': with_client,
  'ops/http/server': with_client + {'slow': true},
}
if rondo_cluster_dep.found()
  with_stores = declare_dependency(dependencies: [client_dep, stores_dep])
  cmocka_suites += {'ops/http/durable': with_client + {'library': with_stores}}
endif

# Debian's Selenium is for Debian's Python, which need not be the first on the PATH.
python = find_program('/usr/bin/python3', 'python3')
service = executable(
  'ops-http-service',
  'service.c',
  c_args: ops_args,
  dependencies: [rondo_ops_dep, rondo_cluster_dep, jemalloc_dep],
)
foreach name : ['page', 'prometheus']
  test(
    'ops/http/' + name,
    python,
    args: ['-B', files(name + '.py')],
    env: {'SERVICE': service.full_path(), 'HAS_CLUSTER': rondo_cluster_dep.found() ? '1' : ''},
    depends: service,
    suite: 'slow',
    timeout: 600,
  )
endforeach
