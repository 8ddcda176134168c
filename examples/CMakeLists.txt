find_package(PkgConfig REQUIRED)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)

add_executable(thumbnails thumbnails/thumbnails.c thumbnails/landscape.c)
target_compile_options(thumbnails PRIVATE ${LAPSE_WARNINGS})
target_link_libraries(thumbnails PRIVATE lapse::lapse PkgConfig::STB m pthread)
