ops_sources += files(
  'access.c',
  'changes.c',
  'durable.c',
  'errands.c',
  'meters.c',
  'page.c',
  'reply.c',
  'request.c',
  'routes.c',
  'server.c',
  'status.c',
  'tasks.c',
)

# The page's files become C strings. Meson configures again when one of them changes.
page = {
  'image/svg+xml': ['icon.svg'],
  'text/css': ['style.css'],
  'text/html': ['index.html'],
  'text/javascript': [
    'api.js',
    'dom.js',
    'format.js',
    'jobs.js',
    'main.js',
    'pager.js',
    'plot.js',
    'pools.js',
    'service.js',
    'tasks.js',
  ],
}
page_files = []
foreach type, names : page
  foreach name : names
    text = import('fs').read('page' / name)
    text = text.replace('\\', '\\\\').replace('"', '\\"').replace('?', '\\?').replace('\n', '\\n')
    page_files += f'{"@name@", "@type@; charset=utf-8", "' + text + '"}'
  endforeach
endforeach
configure_file(output: 'page_files.h', configuration: {'RONDO__PAGE_FILES': ', '.join(page_files)})
