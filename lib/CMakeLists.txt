include(CheckCCompilerFlag)
include(CheckSymbolExists)

if(MSVC AND LAPSE_ENABLED)
    message(FATAL_ERROR "Build the lapse library with mingw-w64; MSVC programs can then use its DLL.")
elseif(WIN32)
    set(system_folders windows)
else()
    find_package(Threads REQUIRED)
    set(system_libraries ${CMAKE_THREAD_LIBS_INIT} $<$<BOOL:${ANDROID}>:log>)
    if(CMAKE_SYSTEM_NAME MATCHES "Linux|Android")
        set(system_folders posix linux)
    else()
        set(system_folders posix bsd)
    endif()
endif()

function(lapse_set_up_library target)
    set_target_properties(${target} PROPERTIES C_STANDARD 99 POSITION_INDEPENDENT_CODE ON
                                               C_VISIBILITY_PRESET hidden)
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
                                         PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_compile_options(${target} PRIVATE ${LAPSE_WARNINGS})
    target_link_libraries(${target} PRIVATE ${system_libraries})
endfunction()

# The archive may go into a plugin, where initial-exec TLS can make dlopen fail and the default
# model calls malloc. The shared library has room for its one word.
add_library(lapse_static STATIC lapse.c)
check_c_compiler_flag(-mtls-dialect=gnu2 LAPSE_HAS_TLS_DESCRIPTORS)
target_compile_options(lapse_static PRIVATE $<$<BOOL:${LAPSE_HAS_TLS_DESCRIPTORS}>:-mtls-dialect=gnu2>)

add_library(lapse_shared SHARED lapse.c)
# Only glibc keeps such room for dlopen.
check_symbol_exists(__GLIBC__ stdio.h LAPSE_HAS_GLIBC)
target_compile_options(lapse_shared PRIVATE $<$<BOOL:${LAPSE_HAS_GLIBC}>:-ftls-model=initial-exec>)
# Lazy binding would run the dynamic linker inside a signal handler or the host's malloc.
if(WIN32)
    target_compile_definitions(lapse_shared PRIVATE LAPSE_BUILDING_DLL)
    target_link_options(lapse_shared PRIVATE -static-libgcc)
elseif(NOT APPLE)
    target_link_options(lapse_shared PRIVATE LINKER:-z,now)
    set(version_script ${PROJECT_SOURCE_DIR}/cmake/lapse.map)
    target_link_options(lapse_shared PRIVATE LINKER:--version-script=${version_script})
    set_property(TARGET lapse_shared APPEND PROPERTY LINK_DEPENDS ${version_script})
endif()
set_target_properties(lapse_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)

foreach(kind static shared)
    lapse_set_up_library(lapse_${kind})
    set_target_properties(lapse_${kind} PROPERTIES OUTPUT_NAME lapse EXPORT_NAME ${kind}
                                                   EXCLUDE_FROM_ALL $<NOT:$<BOOL:${PROJECT_IS_TOP_LEVEL}>>)
    add_library(lapse::${kind} ALIAS lapse_${kind})
endforeach()

# Each module links its own hooks, hidden: a call through the loader would lose registers.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64"
   AND CMAKE_SIZEOF_VOID_P EQUAL 8)
    set(assembly arch/x86_64/entry.S arch/x86_64/landings.S)
    add_library(lapse_hooks STATIC hooks.c arch/x86_64/hot.c ${assembly})
    add_library(lapse::hooks ALIAS lapse_hooks)
    lapse_set_up_library(lapse_hooks)
    set_target_properties(lapse_hooks PROPERTIES EXPORT_NAME hooks INTERPROCEDURAL_OPTIMIZATION OFF
                                                 EXCLUDE_FROM_ALL $<NOT:$<BOOL:${PROJECT_IS_TOP_LEVEL}>>)
    # Debug info would add the library's types to those of the program.
    target_compile_options(lapse_hooks PRIVATE -O2 -g0 -fno-sanitize=all -fno-stack-protector -fno-lto
                           $<$<BOOL:${LAPSE_HAS_TLS_DESCRIPTORS}>:-mtls-dialect=gnu2>)
    # One object without the note for CET would take that protection from the whole program.
    foreach(target lapse_hooks lapse_static lapse_shared)
        target_compile_options(${target} PRIVATE -fcf-protection=full)
    endforeach()
    target_link_options(lapse_hooks INTERFACE ${LAPSE_HOOK_LINK_FLAGS})
    set_source_files_properties(arch/x86_64/hot.c PROPERTIES COMPILE_OPTIONS -mgeneral-regs-only
                                                               COMPILE_DEFINITIONS _GNU_SOURCE)
    set_source_files_properties(${assembly} PROPERTIES LANGUAGE C
                                                       COMPILE_OPTIONS "-xassembler-with-cpp;-w")
endif()

add_library(lapse_default INTERFACE)
add_library(lapse::lapse ALIAS lapse_default)
set_target_properties(lapse_default PROPERTIES EXPORT_NAME lapse)
if(NOT LAPSE_ENABLED)
    target_compile_definitions(lapse_default INTERFACE LAPSE_ENABLED=0)
    target_include_directories(lapse_default INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                       $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
elseif(BUILD_SHARED_LIBS)
    target_link_libraries(lapse_default INTERFACE lapse_shared)
else()
    target_link_libraries(lapse_default INTERFACE lapse_static)
endif()

# Programs include either "tracy/Tracy.hpp" or "Tracy.hpp".
add_library(lapse_tracy INTERFACE)
add_library(lapse::tracy ALIAS lapse_tracy)
set_target_properties(lapse_tracy PROPERTIES EXPORT_NAME tracy)
target_link_libraries(lapse_tracy INTERFACE lapse_default)
foreach(folder lapse-tracy lapse-tracy/tracy)
    target_include_directories(lapse_tracy INTERFACE
                               $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/${folder}>
                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/${folder}>)
endforeach()

if(NOT PROJECT_IS_TOP_LEVEL AND NOT LAPSE_TOOL)
    return()
endif()

# The same files compiled one by one, for the command, the tests and the linter.
file(STRINGS lapse.c parts REGEX "^#include \".*\\.c\"")
list(TRANSFORM parts REPLACE "^#include \"(.*)\"" "\\1")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS lapse.c)
set(other_systems posix linux bsd windows)
list(REMOVE_ITEM other_systems ${system_folders})
list(JOIN other_systems "|" other_systems)
set(own_parts ${parts})
list(FILTER own_parts EXCLUDE REGEX "^os/(${other_systems})/")
add_library(lapse_parts STATIC ${own_parts})
lapse_set_up_library(lapse_parts)
target_include_directories(lapse_parts PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(lapse_parts PUBLIC _GNU_SOURCE)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h ../include/*.h)
add_custom_command(
    OUTPUT ${PROJECT_BINARY_DIR}/one_file/lapse.c
    COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${CMAKE_CURRENT_SOURCE_DIR}
            -DOUTPUT=${PROJECT_BINARY_DIR}/one_file/lapse.c -P ${PROJECT_SOURCE_DIR}/cmake/one_file.cmake
    DEPENDS lapse.c ${parts} ${headers} ${PROJECT_SOURCE_DIR}/cmake/one_file.cmake
    VERBATIM)
add_custom_target(lapse_one_file ALL DEPENDS ${PROJECT_BINARY_DIR}/one_file/lapse.c)
