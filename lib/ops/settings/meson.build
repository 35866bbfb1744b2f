ops_sources += files('open.c')

# `rondo check` has these too.
settings_library = static_library(
  'settings',
  files(
    'arena.c',
    'bind.c',
    'duration.c',
    'keys.c',
    'match.c',
    'messages.c',
    'placeholders.c',
    'print.c',
    'profiles.c',
    'properties.c',
    'settings.c',
    'spelling.c',
    'store.c',
    'tree.c',
    'values.c',
  ),
  c_args: ops_args,
  include_directories: [public_includes, ops_includes],
  dependencies: yaml_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
settings_dep = declare_dependency(link_with: settings_library, include_directories: ops_includes)
