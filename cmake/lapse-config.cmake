include(${CMAKE_CURRENT_LIST_DIR}/lapse-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/instrument.cmake)
