uring_dep = dependency('liburing', version: '>= 2.3')
threads_dep = dependency('threads')

rondo_sources = files(
  'base/clock.c',
  'base/cpus.c',
  'base/error.c',
  'base/fork.c',
  'base/futex.c',
  'base/histogram.c',
  'base/keeper.c',
  'base/log.c',
  'base/memory.c',
  'base/retry.c',
  'base/slab.c',
  'base/system_file.c',
  'base/thread.c',
  'base/wheel.c',
  'context/context.c',
  'context/decorator.c',
  'cron/field.c',
  'cron/history.c',
  'cron/match.c',
  'cron/next.c',
  'cron/parse.c',
  'cron/rule.c',
  'cron/tzif.c',
  'cron/zone.c',
  'fiber/fibers.c',
  'fiber/stacks.c',
  'fiber/waiter.c',
  'future/all.c',
  'future/async.c',
  'future/cancel.c',
  'future/future.c',
  'future/futures.c',
  'future/hold.c',
  'future/inbox.c',
  'future/parallel.c',
  'future/promise.c',
  'future/race.c',
  'future/retry.c',
  'future/step.c',
  'future/task.c',
  'future/wait.c',
  'io/attempt.c',
  'io/io.c',
  'io/semaphore.c',
  'metrics/meters.c',
  'metrics/monitor.c',
  'metrics/prometheus.c',
  'metrics/snapshot.c',
  'pool/carrier.c',
  'pool/crew.c',
  'pool/deferred.c',
  'pool/full.c',
  'pool/idle.c',
  'pool/limits.c',
  'pool/placement.c',
  'pool/pool.c',
  'pool/record.c',
  'pool/room.c',
  'pool/run.c',
  'pool/sampler.c',
  'pool/stats.c',
  'pool/submit.c',
  'pool/suspend.c',
  'pool/wake.c',
  'pool/worker.c',
  'queue/queue.c',
  'queue/unbounded.c',
  'reactor/epoll.c',
  'reactor/epoll_watches.c',
  'reactor/reactor.c',
  'reactor/uring.c',
  'runtime/extend.c',
  'runtime/fork.c',
  'runtime/futures.c',
  'runtime/jobs.c',
  'runtime/pools.c',
  'runtime/runtime.c',
  'runtime/shutdown.c',
  'runtime/time.c',
  'schedule/bid.c',
  'schedule/history.c',
  'schedule/job.c',
  'schedule/lock.c',
  'schedule/plan.c',
  'schedule/run.c',
  'schedule/scheduler.c',
  'schedule/trigger.c',
  'timer/clocks.c',
  'timer/fire.c',
  'timer/timer.c',
  'timer/timers.c',
)
rondo_assembly = files('fiber/switch.S')

rondo_headers = files(
  'include/rondo/alert.h',
  'include/rondo/async.h',
  'include/rondo/base.h',
  'include/rondo/context.h',
  'include/rondo/extend.h',
  'include/rondo/future.h',
  'include/rondo/io.h',
  'include/rondo/job.h',
  'include/rondo/locker.h',
  'include/rondo/metrics.h',
  'include/rondo/parallel.h',
  'include/rondo/pool.h',
  'include/rondo/retry.h',
  'include/rondo/rondo.h',
  'include/rondo/runtime.h',
  'include/rondo/stats.h',
  'include/rondo/task.h',
  'include/rondo/timer.h',
)

public_includes = include_directories('include')
internal_includes = include_directories('.', 'include')
internal_args = ['-DRONDO__VERSION="@0@"'.format(meson.project_version())]
if host_machine.cpu_family() == 'x86_64'
  # The 16-byte compare-and-swap, and the prefetch for writing.
  internal_args += ['-mcx16', '-mprfchw']
endif

probe_args = cc.has_header('sys/sdt.h', required: get_option('probes')) ? ['-DRONDO__HAS_PROBES'] : []

# Vectorised copies of structs that were just written field by field stall on store forwarding.
speed_args = ['-fno-plt', '-fno-semantic-interposition', '-fno-tree-slp-vectorize']

version_script = meson.current_source_dir() / 'rondo.map'
rondo_libraries = both_libraries(
  'rondo',
  rondo_sources,
  rondo_assembly,
  c_args: internal_args + probe_args + speed_args,
  include_directories: internal_includes,
  dependencies: [uring_dep, threads_dep],
  gnu_symbol_visibility: 'hidden',
  # A stuck task's thread outlives rondo_close(), so dlclose must leave the code in place.
  link_args: [
    '-Wl,--version-script=' + version_script,
    '-Wl,-Bsymbolic-functions',
    '-Wl,-z,nodelete',
  ],
  link_depends: version_script,
  version: meson.project_version(),
  install: true,
)

rondo_static_dep = declare_dependency(
  link_with: rondo_libraries.get_static_lib(),
  include_directories: public_includes,
)
rondo_dep = declare_dependency(
  link_with: (
    get_option('default_library') == 'static' ? rondo_libraries.get_static_lib()
    : rondo_libraries.get_shared_lib()
  ),
  include_directories: public_includes,
)
rondo_internal_dep = declare_dependency(
  compile_args: internal_args,
  include_directories: internal_includes,
  dependencies: [rondo_static_dep, uring_dep, threads_dep],
)

meson.override_dependency('rondo', rondo_dep)
install_headers(rondo_headers, subdir: 'rondo')
import('pkgconfig').generate(
  rondo_libraries,
  description: 'Thread pools, futures and a scheduler for low-latency Linux services',
)
