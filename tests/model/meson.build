# The scheduler changes stacks and brings its own heap, which the sanitizers cannot follow.
if get_option('b_sanitize') != 'none'
  subdir_done()
endif

# scheduler/heap.c and scheduler/system.c stand in for these.
modelled_calls = '''
  aligned_alloc free clock_gettime clock_nanosleep syscall sched_getcpu rondo__cpus_step_aside
  pthread_mutex_lock pthread_mutex_unlock pthread_cond_clockwait pthread_cond_signal
  rondo__thread_start pthread_self pthread_join pthread_tryjoin_np
  eventfd eventfd_write epoll_create1 epoll_ctl epoll_wait close
  timerfd_create timerfd_settime rondo__pause rondo__stacks_take rondo__wait_for_holder
'''.split()

# These make no difference to a schedule, and only return a constant.
constant_calls = {
  'zero': '''
    rondo__back_off sched_yield gettid rondo__thread_name pthread_detach
    pthread_mutex_destroy rondo__monitor_start rondo__placement_init rondo__placement_apply
    rondo__stacks_give rondo__stacks_sweep rondo__fork_watch rondo__fork_unwatch
  '''.split(),
  'one': ['rondo__cpus_usable'],
}

model_link_args = []
foreach call : modelled_calls
  model_link_args += '-Wl,--wrap=' + call
endforeach
foreach value, calls : constant_calls
  foreach call : calls
    model_link_args += '-Wl,--wrap=@0@,--defsym=__wrap_@0@=model_return_@1@'.format(call, value)
  endforeach
endforeach

model_scheduler = static_library(
  'model_scheduler',
  'scheduler/coroutine.c',
  'scheduler/heap.c',
  'scheduler/main.c',
  'scheduler/search.c',
  'scheduler/system.c',
  'scheduler/threads.c',
  rondo_assembly,
  c_args: '-Wno-missing-prototypes', # only the linker knows the stand-ins by name
  include_directories: internal_includes,
  override_options: ['b_lto=false'],
)

model_dep = declare_dependency(
  sources: files(
    'future_checks.c',
    'future_scenario.c',
    'history.c',
    'job_scenario.c',
    'ledger.c',
    'pool_checks.c',
    'pool_scenario.c',
    'queue_checks.c',
    'slab_checks.c',
    'stage.c',
    'timer_checks.c',
    'timer_scenario.c',
    'waiter_checks.c',
  ),
  compile_args: internal_args + ['-include', meson.current_source_dir() / 'scheduler/intercept.h'],
  include_directories: internal_includes,
  link_whole: model_scheduler,
  link_args: model_link_args,
  dependencies: [uring_dep, threads_dep],
)

# The linker cannot divert calls that link-time optimisation has already resolved.
model = executable('model', rondo_sources, dependencies: model_dep, override_options: ['b_lto=false'])

foreach subject : ['queue', 'slab', 'pool', 'timer', 'future', 'waiter']
  test('model-' + subject, model, args: ['quick', subject], suite: 'quick', timeout: 120)
  test('model-deep-' + subject, model, args: ['deep', subject], suite: 'slow', timeout: 900)
endforeach

# bugs.sh starts its program without an emulator, and tests only the checks themselves.
if meson.is_cross_build()
  subdir_done()
endif

# One more build holds all the bugs. Its copies of the headers hide the real ones.
bugs_script = find_program('bugs.sh')
plant_bugs = generator(
  bugs_script,
  arguments: ['plant', '@INPUT@', '@OUTPUT@'],
  output: '@PLAINNAME@',
  depends: custom_target(input: 'bugs.txt', output: 'bugs.stamp', command: ['touch', '@OUTPUT@']),
)
library_root = meson.project_source_root() / 'lib'
model_with_bugs = executable(
  'model_with_bugs',
  plant_bugs.process(
    rondo_sources,
    files(library_root / 'queue/queue.h'),
    preserve_path_from: library_root,
  ),
  dependencies: model_dep,
  c_args: '-w', # a bug need not be good C
  override_options: ['b_lto=false', 'optimization=1', 'debug=false'],
)
test('model-bugs', bugs_script, args: ['catch', model_with_bugs], suite: 'quick', timeout: 120)
