# The command starts the first program as the agent starts the others.
target_sources(lapse_tool_parts PRIVATE preload.c reach.c variables.c)

if(TARGET lapse_hooks AND LAPSE_HAS_GLIBC)
    file(GLOB sources CONFIGURE_DEPENDS *.c)
    add_library(lapse_agent MODULE ${sources})
    set_target_properties(lapse_agent PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden
                          LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
                          INTERPROCEDURAL_OPTIMIZATION OFF)
    target_include_directories(lapse_agent PRIVATE ..)
    target_compile_definitions(lapse_agent PRIVATE _GNU_SOURCE)
    # It is loaded into any program, and its signal handler may call nothing: see system.h.
    target_compile_options(lapse_agent PRIVATE ${LAPSE_WARNINGS} -O2 -fno-builtin -fno-sanitize=all
                           -fno-stack-protector -U_FORTIFY_SOURCE -fasynchronous-unwind-tables)
    target_link_options(lapse_agent PRIVATE -fno-sanitize=all LINKER:-z,now)
    target_link_libraries(lapse_agent PRIVATE pthread ${CMAKE_DL_LIBS})
    add_dependencies(lapse_tool lapse_agent)
endif()
set_property(SOURCE ${PROJECT_SOURCE_DIR}/tool/sample/sources/agent_source.c TARGET_DIRECTORY lapse_tool_parts
             PROPERTY COMPILE_DEFINITIONS HAS_AGENT=$<TARGET_EXISTS:lapse_agent>)
