race_programs += jar(
  'timer-jdk',
  files('Main.java', 'OneShots.java', 'Rearm.java'),
  jdk_common_sources,
  kwargs: jdk_settings,
)
