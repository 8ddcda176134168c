find_package(PkgConfig REQUIRED)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)

add_executable(thumbnails thumbnails/thumbnails.c thumbnails/landscape.c)
set_target_properties(thumbnails PROPERTIES OUTPUT_NAME thumbnails-zones)
target_compile_options(thumbnails PRIVATE ${LAPSE_WARNINGS})
target_link_libraries(thumbnails PRIVATE lapse::lapse PkgConfig::STB m pthread)

add_executable(server server/server.c)
target_compile_options(server PRIVATE ${LAPSE_WARNINGS})
target_link_libraries(server PRIVATE lapse::lapse pthread)

add_executable(jit jit/jit.c jit/toy.c jit/x86_64.c jit/aarch64.c jit/armv7.c)
target_compile_options(jit PRIVATE ${LAPSE_WARNINGS})
target_link_libraries(jit PRIVATE lapse::lapse)

add_executable(fibers_ucontext fibers/ucontext.c)
target_compile_options(fibers_ucontext PRIVATE ${LAPSE_WARNINGS})
target_link_libraries(fibers_ucontext PRIVATE lapse::lapse)

# The demo does without a C++ compiler.
include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    add_executable(fibers_coroutines fibers/coroutines.cpp)
    target_compile_features(fibers_coroutines PRIVATE cxx_std_20)
    target_link_libraries(fibers_coroutines PRIVATE lapse::lapse)
endif()

pkg_check_modules(SDL2 IMPORTED_TARGET sdl2)
if(SDL2_FOUND)
    add_executable(overlay overlay/main.c overlay/game.c overlay/overlay.c)
    target_compile_options(overlay PRIVATE ${LAPSE_WARNINGS})
    target_link_libraries(overlay PRIVATE lapse::lapse PkgConfig::SDL2 PkgConfig::STB m)
endif()
