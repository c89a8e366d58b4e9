# meson setup build && meson compile -C build && HEAPWHY_CONF=output:app.hw build/app
project('app', 'c')

executable('app', 'app.c', dependencies: dependency('heapwhy'))
