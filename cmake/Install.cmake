include(CMakePackageConfigHelpers)

set_target_properties(riskbound PROPERTIES INSTALL_RPATH "$ORIGIN")
set_target_properties(riskbound_command PROPERTIES INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
install(TARGETS riskbound riskbound_command EXPORT riskbound)
install(DIRECTORY include/riskbound TYPE INCLUDE)

# The library is shared and its dependencies are private, so the exported targets are the whole config.
set(config_directory ${CMAKE_INSTALL_LIBDIR}/cmake/riskbound)
install(EXPORT riskbound NAMESPACE riskbound:: FILE riskboundConfig.cmake
        DESTINATION ${config_directory})
write_basic_package_version_file(riskboundConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/riskboundConfigVersion.cmake DESTINATION ${config_directory})

# A wheel carries the two libraries that a bare system lacks; it has zlib and OpenSSL, as Python does.
if(SKBUILD)
  # Unlike RUNPATH, RPATH lets a Python that brings its own OpenSSL and libstdc++, as conda's does,
  # supply them. The system's older ones would break a later `import ssl` or `import torch`.
  target_link_options(riskbound PRIVATE LINKER:--disable-new-dtags)
  target_link_options(_core PRIVATE LINKER:--disable-new-dtags)
  install(CODE "
    file(GET_RUNTIME_DEPENDENCIES LIBRARIES $<TARGET_FILE:riskbound> RESOLVED_DEPENDENCIES_VAR found
         PRE_INCLUDE_REGEXES libcsv libfmt PRE_EXCLUDE_REGEXES .)
    foreach(library \${found})
      get_filename_component(name \${library} NAME)
      file(REAL_PATH \${library} real)
      file(INSTALL \${real} DESTINATION \${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_LIBDIR} RENAME \${name})
    endforeach()")
endif()
