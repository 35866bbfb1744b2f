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
}
