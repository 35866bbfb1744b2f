ops_sources += files('server.c')
