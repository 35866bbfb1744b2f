race_programs += jar(
  'pool-jdk',
  files(
    'Affinity.java',
    'Latency.java',
    'Main.java',
    'Pools.java',
    'Settings.java',
    'Tally.java',
    'Throughput.java',
    'WarmUp.java',
  ),
  main_class: 'Main',
  # Meson runs a javac for each file, and they must not write or read each other's classes.
  java_args: ['-Xlint:all', '-Xdoclint:none', '-Werror', '-implicit:none', '-Xprefer:source'],
)
