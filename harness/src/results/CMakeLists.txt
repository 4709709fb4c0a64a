find_library(CSV_LIBRARY csv REQUIRED)

forkwise_part(results
  SOURCES cell_key.cpp csv.cpp field_numbers.cpp load.cpp machine.cpp run.cpp run_json.cpp
          run_writer.cpp samples_reader.cpp schedulers.cpp
  USES forkwise_support forkwise::forkwise nlohmann_json::nlohmann_json ${CSV_LIBRARY})
