zic = find_program('zic', '/usr/sbin/zic', required: get_option('tests'))
installed_zones = '/usr/share/zoneinfo/tzdata.zi'
if not zic.found() or not import('fs').exists(installed_zones)
  warning('The cron tests are left out: they need zic and tzdata.')
  subdir_done()
endif

compiled_zones = []
foreach name, source : {'pinned': 'data/zones.zi', 'all': installed_zones}
  foreach size : ['fat', 'slim']
    compiled_zones += custom_target(
      input: source,
      output: name + '-' + size,
      command: [zic, '-b', size, '-d', '@OUTPUT@', '@INPUT@'],
    )
  endforeach
endforeach

cron_support_dep = declare_dependency(
  compile_args: [
    '-DROWS="@0@/data/"'.format(meson.current_source_dir()),
    '-DZONES="@0@/"'.format(meson.current_build_dir()),
  ],
  sources: compiled_zones,
  link_with: static_library(
    'cron-support',
    files('model.c', 'support.c', 'targets.c'),
    dependencies: [support_args, rondo_internal_dep],
  ),
  dependencies: faults_dep,
)

once = {'library': cron_support_dep, 'backends': ['']}
cmocka_suites += {
  'cron/grammar': once,
  'cron/libc': once + {'slow': true},
  'cron/mutations': once + {'slow': true},
  'cron/properties': once + {'slow': true},
  'cron/rows': once,
  'cron/zones': once,
}
