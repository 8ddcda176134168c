# Builds web/ into one page inside the lapse command. npm works in the build folder, and its own
# cache spares other build folders the download.
set(LAPSE_WEB AUTO CACHE STRING "Build the web view, which needs Node.js: ON, OFF or AUTO")
set_property(CACHE LAPSE_WEB PROPERTY STRINGS AUTO ON OFF)

# Sets `lack` to why the page cannot be built, if it cannot.
function(lapse_install_web_packages from folder lack)
    find_program(LAPSE_NODE NAMES node nodejs)
    find_program(LAPSE_NPM npm)
    if(NOT LAPSE_NODE OR NOT LAPSE_NPM)
        set(${lack} "Node.js and npm were not found (scripts/setup web installs them)" PARENT_SCOPE)
        return()
    endif()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${from}/package-lock.json)
    file(SHA256 ${from}/package-lock.json lock)
    if(EXISTS ${folder}/node_modules/.${lock})
        return()
    endif()
    file(COPY ${from}/package.json ${from}/package-lock.json ${from}/.npmrc DESTINATION ${folder})
    execute_process(COMMAND ${LAPSE_NPM} ci --omit=dev --prefer-offline --fetch-retries=1
                    WORKING_DIRECTORY ${folder} TIMEOUT 300
                    RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
    if(status EQUAL 0)
        file(TOUCH ${folder}/node_modules/.${lock})
    else()
        set(${lack} "npm could not install its packages:\n${log}" PARENT_SCOPE)
    endif()
endfunction()

function(lapse_add_web_view target)
    set(from ${PROJECT_SOURCE_DIR}/web)
    set(folder ${PROJECT_BINARY_DIR}/web)
    set(lack "")
    if(LAPSE_WEB)
        lapse_install_web_packages(${from} ${folder} lack)
    else()
        set(lack "LAPSE_WEB is ${LAPSE_WEB}")
    endif()
    if(lack AND LAPSE_WEB AND NOT LAPSE_WEB STREQUAL AUTO)
        message(FATAL_ERROR "The web view cannot be built: ${lack}\n"
                            "-DLAPSE_WEB=OFF builds everything else.")
    elseif(lack)
        message(NOTICE "lapse: building without the web view and the html export: ${lack}")
        file(CONFIGURE OUTPUT ${folder}/no_page.c CONTENT [[
#include "formats/web/page.h"
const unsigned char web_page[1] = {0};
const size_t web_page_size = 0;
]])
        target_sources(${target} PRIVATE ${folder}/no_page.c)
        return()
    endif()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${from}/src/*)
    add_custom_command(OUTPUT ${folder}/page.c
                       COMMAND ${LAPSE_NODE} ${from}/build.js ${folder}
                       DEPENDS ${sources} ${from}/build.js ${from}/package-lock.json
                       COMMENT "Building the web view")
    target_sources(${target} PRIVATE ${folder}/page.c)
endfunction()
