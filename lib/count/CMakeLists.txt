# The command starts the first program as the counter starts the others.
target_sources(lapse_tool_parts PRIVATE environment.c)

function(lapse_add_counter target exported_names)
    file(GLOB sources CONFIGURE_DEPENDS *.c *.S ${ARGN})
    add_library(${target} MODULE ${sources} ../agent/reach.c ../agent/variables.c)
    set_target_properties(${target} PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden
                          LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
                          INTERPROCEDURAL_OPTIMIZATION OFF)
    target_include_directories(${target} PRIVATE ..)
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
    # It runs in the middle of any function, and calls no other library: see own_libc.c.
    target_compile_options(${target} PRIVATE ${LAPSE_WARNINGS} -O2
                           -ffreestanding -mgeneral-regs-only -fno-sanitize=all
                           -fno-stack-protector -U_FORTIFY_SOURCE -fasynchronous-unwind-tables)
    target_link_options(${target} PRIVATE -nostdlib -fno-sanitize=all LINKER:-z,now
                        LINKER:-z,defs LINKER:-z,initfirst LINKER:-z,separate-code
                        LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${exported_names})
    add_dependencies(lapse_tool ${target})
endfunction()

if(TARGET lapse_agent)
    set_source_files_properties(entries.S PROPERTIES LANGUAGE C COMPILE_OPTIONS -xassembler-with-cpp)
    lapse_add_counter(lapse_counter counter.map)
    lapse_add_counter(lapse_memory memory/memory.map memory/*.c)
    target_compile_definitions(lapse_memory PRIVATE WRAPS_ALLOCATOR)
endif()
set_property(SOURCE ${PROJECT_SOURCE_DIR}/tool/count/server.c TARGET_DIRECTORY lapse_tool_parts
             PROPERTY COMPILE_DEFINITIONS HAS_COUNTER=$<TARGET_EXISTS:lapse_counter>)
