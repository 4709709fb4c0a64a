find_package(tomlplusplus REQUIRED)

forkwise_part(plan
  SOURCES expand.cpp experiment.cpp experiment_file.cpp settings.cpp values.cpp
  USES forkwise_results tomlplusplus::tomlplusplus)
