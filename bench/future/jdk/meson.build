race_programs += jar(
  'future-jdk',
  files('Main.java', 'Rounds.java', 'Timing.java'),
  jdk_common_sources,
  kwargs: jdk_settings,
)
