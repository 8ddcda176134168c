include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/lapse)
install(TARGETS lapse_default lapse_static lapse_shared EXPORT lapse)
if(TARGET lapse_hooks)
    install(TARGETS lapse_hooks EXPORT lapse)
endif()
install(EXPORT lapse NAMESPACE lapse:: FILE lapse-targets.cmake DESTINATION ${package_dir})
install(FILES cmake/lapse-config.cmake cmake/instrument.cmake DESTINATION ${package_dir})
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/one_file/lapse.c DESTINATION ${CMAKE_INSTALL_DATADIR}/lapse)
if(LAPSE_TOOL)
    install(TARGETS lapse_tool EXPORT lapse)
endif()

# Every release keeps the interface of those before it.
write_basic_package_version_file(lapse-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/lapse-config-version.cmake DESTINATION ${package_dir})

# Relative to the .pc file itself, because the prefix may be given only at install time.
file(RELATIVE_PATH pc_include_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(LAPSE_ENABLED)
    set(pc_libraries "-L\${libdir} -llapse")
else()
    set(pc_definitions "-DLAPSE_ENABLED=0")
endif()
configure_file(cmake/lapse.pc.in lapse.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lapse.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
