forkwise_part(report
  SOURCES
    charts/canvas.cpp charts/chart.cpp charts/gnuplot.cpp charts/palette.cpp
    document/document.cpp document/html.cpp document/markdown.cpp document/terminal.cpp
    document/terms.cpp document/text.cpp
    exports/json.cpp exports/summary_csv.cpp
    sections/advice.cpp sections/answer.cpp
    sections/axes.cpp sections/comparison.cpp sections/conditions.cpp sections/efficiency.cpp
    sections/entries.cpp sections/executor_tie.cpp sections/inventory.cpp sections/latency.cpp
    sections/history.cpp sections/published_grid.cpp sections/side_by_side.cpp
    sections/starvation.cpp sections/trends.cpp
    profile.cpp report.cpp verdict.cpp
  USES forkwise_analysis nlohmann_json::nlohmann_json)

forkwise_data(page page/*)
forkwise_data(plots ${PROJECT_SOURCE_DIR}/plots/*.gp)
