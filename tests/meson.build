cmocka_dep = dependency('cmocka', required: get_option('tests'))
if not cmocka_dep.found()
  subdir_done()
endif

# `meson test` runs the suite "quick". `--suite slow` runs the other, and `--setup full` both.
add_test_setup('quick', exclude_suites: 'slow', is_default: not meson.is_subproject())
add_test_setup('full')

backends = ['io_uring', 'epoll']
test_includes = include_directories('.')
subdir('support')

# Each directory adds its cmocka suites here, as 'directory/file': {settings}. The settings are
#   library   default rondo_dep; rondo_internal_dep to reach inside, faults_dep to make calls fail
#   backends  default both; [''] runs it once, without RONDO_BACKEND
#   slow      true to run it again in the suite "slow", where quick_or_slow() gives more rounds
cmocka_suites = {}
subdir('base')
subdir('reactor')
subdir('pool')
subdir('runtime')
subdir('queue')
if not get_option('b_coverage') # gcov's own calls to free() would reach the modelled heap
  subdir('model')
endif
subdir('cron')
subdir('timer')
subdir('schedule')
subdir('future')
subdir('context')
subdir('fiber')
subdir('io')
subdir('metrics')
subdir('soak')
subdir('cluster')
subdir('ops')
subdir('tools')
subdir('fuzz')

foreach path, settings : cmocka_suites
  program = executable(
    path.replace('/', '-'),
    path + '.c',
    dependencies: [support_dep, settings.get('library', rondo_dep)],
  )
  foreach backend : settings.get('backends', backends)
    name = ' '.join(path, backend).strip()
    env = ['RONDO_BACKEND=' + backend]
    test(name, program, env: env, suite: 'quick', timeout: 120)
    if settings.get('slow', false)
      test(name + ' at length', program, env: env + 'RONDO_TEST_SLOW=1', suite: 'slow', timeout: 600)
    endif
  endforeach
endforeach
