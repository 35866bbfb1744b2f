math_dep = cc.find_library('m')
cmocka_suites += {
  'fiber/belongings': {'library': [rondo_dep, math_dep]},
  'fiber/bounds': {'slow': true},
  'fiber/cancel': {},
  'fiber/stacks': {'library': faults_dep, 'slow': true},
  'fiber/stress': {'slow': true},
  'fiber/workers': {},
}

# Programs that go wrong on a virtual thread, and what the tools say of them.
if not meson.is_cross_build()
  culprit = executable('fiber-culprit', 'culprit.c', dependencies: [rondo_dep, threads_dep])
  inspect = find_program('inspect')
  sanitizer = get_option('b_sanitize').split(',')[0]
  if sanitizer in ['address', 'thread']
    test('fiber/inspect ' + sanitizer, inspect, args: [sanitizer, culprit], suite: 'quick')
  elif sanitizer == 'none'
    foreach tool : ['gdb', 'perf']
      test('fiber/inspect ' + tool, inspect, args: [tool, culprit], suite: 'slow', timeout: 120)
    endforeach
  endif
endif
