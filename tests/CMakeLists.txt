enable_language(CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wno-unused-parameter $<$<BOOL:${LAPSE_WERROR}>:-Werror>)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

if(CMAKE_BUILD_TYPE STREQUAL Debug OR CMAKE_C_FLAGS MATCHES sanitize)
    add_compile_definitions(IS_SLOW_BUILD=1)
else()
    add_compile_definitions(IS_SLOW_BUILD=0)
endif()

foreach(name zones frames view kill parts damage timeline halves)
    add_executable(test_${name} unit/test_${name}.c)
    target_link_libraries(test_${name} PRIVATE lapse_parts PkgConfig::CMOCKA m)
    add_test(NAME unit.${name} COMMAND test_${name})
endforeach()

target_sources(test_timeline PRIVATE ../tool/analysis/timeline.c)
target_include_directories(test_timeline PRIVATE ../tool)

get_target_property(parts lapse_parts SOURCES)
list(TRANSFORM parts PREPEND ${PROJECT_SOURCE_DIR}/lib/)
add_library(with_fake_counter OBJECT ${parts})
target_include_directories(with_fake_counter PUBLIC ../lib ../include ../tool)
target_compile_options(with_fake_counter PUBLIC -include ${CMAKE_CURRENT_SOURCE_DIR}/unit/fake_counter.h)
target_link_libraries(with_fake_counter PUBLIC PkgConfig::CMOCKA)
add_executable(test_returns unit/test_returns.c)
target_link_libraries(test_returns PRIVATE with_fake_counter)
add_test(NAME unit.returns COMMAND test_returns)
set_tests_properties(unit.returns PROPERTIES SKIP_RETURN_CODE 77)
add_executable(test_oracle unit/test_oracle.c unit/oracle.c ../tool/analysis/timeline.c)
target_link_libraries(test_oracle PRIVATE with_fake_counter)
foreach(clock supplied counter tick)
    add_test(NAME unit.oracle.${clock} COMMAND test_oracle ${clock})
    add_test(NAME unit.oracle.${clock}.timeline COMMAND test_oracle ${clock})
    set_tests_properties(unit.oracle.${clock} unit.oracle.${clock}.timeline PROPERTIES SKIP_RETURN_CODE 77)
    set_tests_properties(unit.oracle.${clock}.timeline PROPERTIES ENVIRONMENT LAPSE_TIMELINE=1)
endforeach()

add_executable(fake_pmu programs/pmu/fake_pmu.c ${PROJECT_SOURCE_DIR}/lib/lapse.c)
target_include_directories(fake_pmu PRIVATE ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/include)
target_compile_options(fake_pmu PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/programs/pmu/fake_registers.h)
target_link_options(fake_pmu PRIVATE LINKER:--wrap=syscall,--wrap=clock_gettime)
target_link_libraries(fake_pmu PRIVATE pthread ${CMAKE_DL_LIBS})

foreach(source figures.c frames.c processes.c own_malloc.c own_libc.c unusual.c probes.c fibers.c classes.cpp)
    cmake_path(GET source STEM name)
    foreach(linking static shared)
        add_executable(${name}_${linking} programs/${source})
        target_link_libraries(${name}_${linking} PRIVATE lapse::${linking} m pthread ${CMAKE_DL_LIBS})
    endforeach()
endforeach()
add_executable(exported programs/exported.cpp)
target_link_libraries(exported PRIVATE lapse::static pthread)
add_executable(compared programs/compared.c)
target_link_libraries(compared PRIVATE lapse::static)
pkg_check_modules(MPICH IMPORTED_TARGET mpich)
if(MPICH_FOUND)
    add_executable(mpi_ranks programs/mpi_ranks.c)
    target_include_directories(mpi_ranks SYSTEM PRIVATE ${MPICH_INCLUDE_DIRS})
    target_link_libraries(mpi_ranks PRIVATE lapse::static mpich)
endif()
foreach(name statistics own_cost chains)
    add_executable(test_${name} unit/test_${name}.c)
    target_link_libraries(test_${name} PRIVATE lapse_tool_parts PkgConfig::CMOCKA)
    add_test(NAME unit.${name} COMMAND test_${name})
endforeach()

foreach(name first second)
    add_library(plugin_${name} MODULE programs/plugin.c)
    target_compile_definitions(plugin_${name} PRIVATE PLUGIN_NAME="${name} plugin")
    target_link_libraries(plugin_${name} PRIVATE lapse::static)
    target_link_options(plugin_${name} PRIVATE LINKER:--exclude-libs,ALL)
endforeach()
add_library(slow_fork MODULE programs/slow_fork.c)
target_link_libraries(slow_fork PRIVATE ${CMAKE_DL_LIBS})
# The tests compile these themselves. They are built here so that the linter knows their flags.
file(GLOB hooked programs/hooked/*)
add_library(compiled_by_tests OBJECT programs/every_macro.c programs/layouts.cpp programs/ported.c
            programs/pmu/bare_armv7.c programs/pmu/one_zone.c manual/app.c ${hooked})
target_sources(compiled_by_tests PRIVATE install/app/app.c programs/stacks/shapes.c
               programs/attached.c programs/waiting.cpp programs/allocating.cpp)
target_link_libraries(compiled_by_tests PRIVATE lapse::static)
target_include_directories(compiled_by_tests PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_compile_features(compiled_by_tests PRIVATE cxx_std_17)
add_library(compiled_as_cxx_20 OBJECT EXCLUDE_FROM_ALL programs/names.cpp)
target_compile_features(compiled_as_cxx_20 PRIVATE cxx_std_20)

add_executable(made_up_measure programs/made_up_measure.c)
target_link_libraries(made_up_measure PRIVATE lapse_tool_parts)

add_executable(made_up_counts programs/made_up_counts.c)
target_link_libraries(made_up_counts PRIVATE lapse_tool_parts)

add_executable(large programs/large.c)
target_link_libraries(large PRIVATE lapse::static pthread)

add_executable(test_mapped unit/test_mapped.c)
target_link_libraries(test_mapped PRIVATE lapse_tool_parts PkgConfig::CMOCKA)
add_test(NAME unit.mapped COMMAND test_mapped)

target_link_libraries(test_kill PRIVATE lapse_tool_parts)
if(TARGET lapse::hooks)
    add_library(stepped_functions OBJECT unit/stepped_functions.c)
    lapse_add_hook_flags(stepped_functions)
    add_executable(test_single_step unit/test_single_step.c)
    target_link_libraries(test_single_step PRIVATE stepped_functions lapse::hooks lapse_tool_parts
                          PkgConfig::CMOCKA)
    # Lazy binding would be thousands of instructions to step through.
    target_link_options(test_single_step PRIVATE LINKER:-z,now)
    foreach(mode counter tick timeline)
        add_test(NAME unit.single_step.${mode} COMMAND test_single_step ${mode})
        set_tests_properties(unit.single_step.${mode} PROPERTIES SKIP_RETURN_CODE 77)
    endforeach()
    add_executable(test_hook_time unit/test_hook_time.c)
    target_link_libraries(test_hook_time PRIVATE stepped_functions lapse::hooks lapse_parts
                          PkgConfig::CMOCKA)
    add_test(NAME unit.hook_time COMMAND test_hook_time)
    add_test(NAME unit.hook_time.timeline COMMAND test_hook_time)
    set_tests_properties(unit.hook_time.timeline PROPERTIES ENVIRONMENT LAPSE_TIMELINE=1)
endif()

add_executable(soak programs/soak.c)
target_link_libraries(soak PRIVATE lapse_parts pthread)
if(NOT CMAKE_C_FLAGS MATCHES sanitize=thread)
    add_test(NAME soak COMMAND soak 2e7)
endif()

add_subdirectory(fuzz)

file(GLOB system_tests CONFIGURE_DEPENDS system/test_*.py)
foreach(path IN LISTS system_tests)
    cmake_path(GET path STEM module)
    string(REPLACE test_ system. name ${module})
    add_test(NAME ${name} COMMAND ${PYTHON} -B -m unittest ${module}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/system)
    set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT
        "BUILD=${PROJECT_BINARY_DIR};CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER};BUILD_FLAGS=${CMAKE_C_FLAGS}")
endforeach()

# One of its programs keeps step with the clock, which it cannot do on a CPU that it shares.
set_tests_properties(system.sample_run PROPERTIES RUN_SERIAL ON)

# These are slow, and try the preloaded libraries and the hooks, which are never sanitized.
if(CMAKE_C_FLAGS MATCHES sanitize)
    get_directory_property(unsanitized TESTS)
    list(FILTER unsanitized INCLUDE REGEX "count_hosts|unit.hook_time")
    set_tests_properties(${unsanitized} PROPERTIES DISABLED ON)
endif()

# ThreadSanitizer has nothing to find in code that runs on one thread, and cannot follow a kill.
if(CMAKE_C_FLAGS MATCHES sanitize=thread)
    get_directory_property(unthreaded TESTS)
    set(subjects kill damage oracle annotate callgrind debug_info diff escaping export folded gate
                 graph hook_time hotspots jit layers limits merge metrics names other_mounts overwriting perf
                 pprof sample_agent sample_code sample_stacks memory waiting setup structs survivors)
    list(JOIN subjects | pattern)
    list(FILTER unthreaded INCLUDE REGEX ${pattern})
    set_tests_properties(${unthreaded} PROPERTIES DISABLED ON)
endif()
