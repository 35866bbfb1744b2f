race_programs += executable(
  'fiber-rondo',
  files('echo.c', 'group.c', 'main.c', 'sleepers.c', 'turns.c'),
  dependencies: [bench_common_dep, rondo_dep],
  kwargs: race_settings,
)

if fs.exists(conda / 'bin/go')
  race_programs += custom_target(
    input: files('go/echo.go', 'go/main.go', 'go/sleepers.go', 'go/turns.go'),
    output: 'fiber-go',
    command: [conda / 'bin/go', 'build', '-o', '@OUTPUT@', '@INPUT@'],
    env: {'CGO_ENABLED': '0', 'GOCACHE': meson.current_build_dir() / 'go-cache'},
  )
endif

# Virtual threads need JDK 21, which is newer than Debian 12's.
conda_javac = find_program(conda / 'bin/javac', version: '>=21', required: false)
if conda_javac.found()
  fiber_classes = custom_target(
    input: [files('jdk/Echo.java', 'jdk/Group.java', 'jdk/Main.java', 'jdk/Sleepers.java', 'jdk/Turns.java'), jdk_common_sources],
    output: 'classes',
    command: [conda_javac, jdk_settings['java_args'], '-d', '@OUTPUT@', '@INPUT@'],
    build_always_stale: true,
  )
  race_programs += custom_target(
    input: fiber_classes,
    output: 'fiber-jdk.jar',
    command: [conda / 'bin/jar', '-cfe', '@OUTPUT@', 'Main', '-C', '@INPUT@', '.'],
  )
endif
