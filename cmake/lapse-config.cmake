# Where /lib is a link to /usr/lib, the headers are not in /include.
get_filename_component(lapse_package_dir ${CMAKE_CURRENT_LIST_DIR} REALPATH)
include(${lapse_package_dir}/lapse-targets.cmake)
include(${lapse_package_dir}/instrument.cmake)
unset(lapse_package_dir)
