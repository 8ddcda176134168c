find_package(PkgConfig)
if(PKG_CONFIG_FOUND)
    pkg_check_modules(TOOL_LIBRARIES IMPORTED_TARGET yajl ncursesw libdw)
endif()
find_library(LAPSE_IBERTY iberty)
if(NOT TOOL_LIBRARIES_FOUND OR NOT LAPSE_IBERTY)
    message(FATAL_ERROR "The lapse command needs pkg-config, yajl, ncursesw, libdw and libiberty. "
                        "Run scripts/setup to install them, or build only the library with "
                        "-DLAPSE_TOOL=OFF.")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(lapse_tool ${sources})
set_target_properties(lapse_tool PROPERTIES OUTPUT_NAME lapse C_STANDARD 11)
target_include_directories(lapse_tool PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(lapse_tool PRIVATE ${LAPSE_WARNINGS})
target_link_libraries(lapse_tool PRIVATE lapse_parts PkgConfig::TOOL_LIBRARIES ${LAPSE_IBERTY})
