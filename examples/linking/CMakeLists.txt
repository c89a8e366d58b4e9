# cmake -B build && cmake --build build && HEAPWHY_CONF=output:app.hw build/app
cmake_minimum_required(VERSION 3.13)
project(app C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(HEAPWHY REQUIRED heapwhy)

add_executable(app app.c)
target_compile_options(app PRIVATE -g ${HEAPWHY_CFLAGS})
# The flags as they are: an IMPORTED_TARGET would drop the library's directory.
target_link_libraries(app PRIVATE ${HEAPWHY_LDFLAGS})
