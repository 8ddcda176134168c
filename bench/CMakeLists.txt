enable_language(CXX)
find_package(Tracy CONFIG QUIET)

function(add_bench_program name source)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${ARGN} pthread)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

add_library(without_lapse INTERFACE)
target_include_directories(without_lapse INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(without_lapse INTERFACE LAPSE_ENABLED=0)

foreach(program zones start memory)
    add_bench_program(${program}_static ${program}.c lapse::static)
    add_bench_program(${program}_shared ${program}.c lapse::shared)
endforeach()
foreach(program start memory)
    add_bench_program(${program}_plain ${program}.c without_lapse)
endforeach()

if(Tracy_FOUND)
    # Tracy's scoped zones are C++.
    foreach(program zones start)
        configure_file(${program}.c ${program}.cpp COPYONLY)
        add_bench_program(${program}_tracy ${CMAKE_CURRENT_BINARY_DIR}/${program}.cpp Tracy::TracyClient)
        target_include_directories(${program}_tracy PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    endforeach()
endif()
