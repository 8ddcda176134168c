# lapse_instrument(target [EXCLUDE glob...] [EXCLUDE_FILES glob...] [KEEP_LTO])
# Makes every function of the target a zone, as `lapse cc` does. That command gets its flags here.

# A function that gcc splits or merges would be counted twice, or under another's name. And
# `#pragma GCC optimize` would let callers count on registers that the hooks use.
set(LAPSE_GNU_HOOK_FLAGS -fprofile -mfentry -mfentry-name=__lapse_enter__ -minstrument-return=call
    -fno-partial-inlining -fno-ipa-icf -fno-ipa-ra CACHE INTERNAL "")
# clang calls the entry hook, and leaves room for the return hook, which sleds.c fills in. -Xclang
# keeps the runtimes of gprof and XRay out of the link.
set(LAPSE_Clang_HOOK_FLAGS -Xclang -pg -mfentry -Xclang -fxray-instrument
    -Xclang -fxray-instruction-threshold=1 -Xclang -fxray-instrumentation-bundle=function-exit
    CACHE INTERNAL "")
# With link-time optimisation, the calls to the hooks appear after the archives are searched.
# The wrapped functions are those of landings.S.
string(JOIN ,--wrap= lapse_link_flags -Wl,--build-id,-u,lapse_hooks,-u,__lapse_enter__,-u,__wrap_vfork
       setjmp _setjmp sigsetjmp __sigsetjmp getcontext swapcontext vfork __cxa_begin_catch)
set(LAPSE_HOOK_LINK_FLAGS ${lapse_link_flags} CACHE INTERNAL "")

function(lapse_add_hook_flags target)
    foreach(compiler GNU Clang)
        set(is_used "$<OR:$<COMPILE_LANG_AND_ID:C,${compiler}>,$<COMPILE_LANG_AND_ID:CXX,${compiler}>>")
        # As one option, or CMake would drop each repeated word.
        list(JOIN LAPSE_${compiler}_HOOK_FLAGS " " flags)
        target_compile_options(${target} PRIVATE "$<${is_used}:SHELL:-g ${flags}>")
    endforeach()
endfunction()

function(lapse_instrument target)
    cmake_parse_arguments(PARSE_ARGV 1 wanted KEEP_LTO "" "EXCLUDE;EXCLUDE_FILES")
    if(wanted_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "lapse_instrument does not know '${wanted_UNPARSED_ARGUMENTS}'. After "
                            "the target, it takes EXCLUDE, EXCLUDE_FILES and KEEP_LTO.")
    endif()
    if(DEFINED LAPSE_ENABLED AND NOT LAPSE_ENABLED)
        return()
    endif()
    if(NOT TARGET lapse::hooks)
        message(FATAL_ERROR "lapse has no compiler hooks for ${CMAKE_SYSTEM_PROCESSOR}. Mark zones "
                            "by hand, and link lapse::lapse.")
    endif()
    # Last, so that they win over flags such as -fipa-ra.
    cmake_language(EVAL CODE "cmake_language(DEFER CALL lapse_add_hook_flags ${target})")
    target_compile_definitions(${target} PRIVATE LAPSE_INSTRUMENTED)
    # As properties, because a target must keep to one form of target_link_libraries.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES lapse::hooks lapse::lapse)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "STATIC|OBJECT")
        set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
                     $<LINK_ONLY:lapse::hooks> $<LINK_ONLY:lapse::lapse>)
    endif()
    if(NOT wanted_KEEP_LTO)
        string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
        set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF
                                                   INTERPROCEDURAL_OPTIMIZATION_${build_type} OFF)
        target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:C,CXX>:-fno-lto>)
    endif()

    if(TARGET lapse::tool)
        get_target_property(lapse_command lapse::tool LOCATION)
    else()
        find_program(lapse_command lapse NO_CACHE)
    endif()
    if(NOT wanted_KEEP_LTO AND NOT wanted_EXCLUDE AND NOT wanted_EXCLUDE_FILES)
        # The command's link makes a function with LAPSE_FUNCTION() one zone, not two.
        foreach(step C_LINKER CXX_LINKER)
            get_target_property(launcher ${target} ${step}_LAUNCHER)
            if(lapse_command AND NOT launcher)
                set_property(TARGET ${target} PROPERTY ${step}_LAUNCHER ${lapse_command} cc)
            endif()
        endforeach()
        return()
    endif()

    if(NOT lapse_command)
        message(FATAL_ERROR "EXCLUDE, EXCLUDE_FILES and KEEP_LTO need the lapse command. Install it, "
                            "and put it on the PATH.")
    endif()
    list(TRANSFORM wanted_EXCLUDE PREPEND --exclude=)
    list(TRANSFORM wanted_EXCLUDE_FILES PREPEND --exclude-file=)
    set(launcher ${lapse_command} cc ${wanted_EXCLUDE} ${wanted_EXCLUDE_FILES})
    if(wanted_KEEP_LTO)
        list(APPEND launcher --keep-lto)
    endif()
    foreach(step C_COMPILER CXX_COMPILER C_LINKER CXX_LINKER)
        set_property(TARGET ${target} PROPERTY ${step}_LAUNCHER ${launcher})
    endforeach()
endfunction()
