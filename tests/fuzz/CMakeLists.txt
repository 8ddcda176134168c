# With the `fuzz` preset the targets are libFuzzer programs. In every build, given files, they
# replay them.
set(profile_samples ${PROJECT_SOURCE_DIR}/tests/samples/*.lapse)
foreach(reader profile callgrind)
    add_executable(fuzz_${reader} ${reader}.c exercise.c)
    target_link_libraries(fuzz_${reader} PRIVATE lapse_tool_parts)
    if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
        target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
    else()
        target_sources(fuzz_${reader} PRIVATE replay.c)
    endif()
    file(GLOB inputs CONFIGURE_DEPENDS inputs/${reader}/* ${${reader}_samples})
    add_test(NAME fuzz.${reader} COMMAND fuzz_${reader} ${inputs})
endforeach()
