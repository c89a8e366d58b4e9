# cmake -B build && cmake --build build && HEAPWHY_CONF=output:app.hw build/app
cmake_minimum_required(VERSION 3.18)
project(app C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(HEAPWHY REQUIRED IMPORTED_TARGET heapwhy)

add_executable(app app.c)
target_compile_options(app PRIVATE -g)
target_link_libraries(app PRIVATE PkgConfig::HEAPWHY)
