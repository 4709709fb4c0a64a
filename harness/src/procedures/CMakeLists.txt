set(version_file ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
add_custom_target(forkwise_version
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
          -DOUTPUT=${version_file} -P ${CMAKE_CURRENT_SOURCE_DIR}/version.cmake
  BYPRODUCTS ${version_file} VERBATIM)

forkwise_part(procedures
  SOURCES compare.cpp measuring.cpp planning.cpp profile.cpp run.cpp search.cpp tune.cpp
          ${version_file}
  USES forkwise_driver forkwise_report)
add_dependencies(forkwise_procedures forkwise_version)
