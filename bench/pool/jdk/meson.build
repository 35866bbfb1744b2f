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
  ),
  jdk_common_sources,
  kwargs: jdk_settings,
)
