find_package(PkgConfig)
if(PKG_CONFIG_FOUND)
    pkg_check_modules(TOOL_LIBRARIES IMPORTED_TARGET yajl ncursesw libdw libprotobuf-c zlib
                      libmicrohttpd libxxhash libzstd)
endif()
find_library(LAPSE_IBERTY iberty)
find_library(LAPSE_ZYDIS Zydis)
find_program(LAPSE_PROTOC protoc-c)
if(NOT TOOL_LIBRARIES_FOUND OR NOT LAPSE_IBERTY OR NOT LAPSE_ZYDIS OR NOT LAPSE_PROTOC)
    message(FATAL_ERROR "The lapse command needs pkg-config, yajl, ncursesw, libdw, libiberty, "
                        "zlib, zstd, libmicrohttpd, xxHash, Zydis 4, and protobuf-c with its "
                        "compiler. Run scripts/setup to install them, or build only the library with "
                        "-DLAPSE_TOOL=OFF.")
endif()

# Only its demangler is used, so it is linked statically. scripts/setup unpacks it in the first of
# these folders.
file(GLOB llvm_folders /usr/lib/llvm-1[89]/lib /usr/lib/llvm-[2-9][0-9]/lib)
find_library(LAPSE_CXXABI libc++abi.a HINTS /usr/local/lib/lapse ${llvm_folders})
if(LAPSE_CXXABI)
    file(STRINGS ${LAPSE_CXXABI} reads_concepts REGEX "RequiresExpr" LIMIT_COUNT 1)
endif()
if(NOT reads_concepts)
    unset(LAPSE_CXXABI CACHE)
    message(FATAL_ERROR "The lapse command needs libc++abi.a from LLVM 18 or later, to read C++ "
                        "names. Run scripts/setup to get it, name it with -DLAPSE_CXXABI=FILE, or "
                        "build only the library with -DLAPSE_TOOL=OFF.")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(lapse_tool_parts STATIC ${sources})
target_include_directories(lapse_tool_parts PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(lapse_tool_parts PRIVATE ${LAPSE_WARNINGS})
target_link_libraries(lapse_tool_parts PUBLIC lapse_parts PkgConfig::TOOL_LIBRARIES ${LAPSE_IBERTY}
                      ${LAPSE_ZYDIS} ${LAPSE_CXXABI} m)

add_custom_command(
    OUTPUT pprof.pb-c.c pprof.pb-c.h
    COMMAND ${LAPSE_PROTOC} --proto_path=${CMAKE_CURRENT_SOURCE_DIR}/formats --c_out=. pprof.proto
    DEPENDS formats/pprof.proto
    VERBATIM)
add_library(lapse_pprof STATIC pprof.pb-c.c)
target_include_directories(lapse_pprof SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(lapse_pprof PUBLIC PkgConfig::TOOL_LIBRARIES)
target_link_libraries(lapse_tool_parts PRIVATE lapse_pprof m)

include(${PROJECT_SOURCE_DIR}/cmake/web.cmake)
lapse_add_web_view(lapse_tool_parts)

add_executable(lapse_tool main.c)
set_target_properties(lapse_tool PROPERTIES OUTPUT_NAME lapse EXPORT_NAME tool)
set_target_properties(lapse_tool lapse_tool_parts PROPERTIES C_STANDARD 11)
target_compile_options(lapse_tool PRIVATE ${LAPSE_WARNINGS})
target_link_libraries(lapse_tool PRIVATE lapse_tool_parts)

# The command writes its own manual pages and completions.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
    add_custom_command(TARGET lapse_tool POST_BUILD
                       COMMAND ${CMAKE_COMMAND} -E rm -rf ${PROJECT_BINARY_DIR}/help
                       COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/help
                       COMMAND lapse_tool --write-help ${PROJECT_BINARY_DIR}/help
                       VERBATIM)
endif()

# `lapse cc` finds the header and the archives from its own place, in the build tree too.
file(RELATIVE_PATH to_include ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
list(JOIN LAPSE_GNU_HOOK_FLAGS [[","]] gcc_flags)
list(JOIN LAPSE_Clang_HOOK_FLAGS [[","]] clang_flags)
target_compile_definitions(lapse_tool_parts PRIVATE
                           INSTALLED_INCLUDE="${to_include}" INSTALLED_LIB="${to_lib}"
                           GCC_HOOK_FLAGS="${gcc_flags}" CLANG_HOOK_FLAGS="${clang_flags}"
                           HOOK_LINK_FLAGS="${LAPSE_HOOK_LINK_FLAGS}")
