#include "command/floors.hpp"

#include "command/measure.hpp"
#include "command/request.hpp"

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <iterator>
#include <sstream>

namespace sim {
namespace {

// Of the lowest seed's figure: any change to the code shifts the threads' rhythm, as a seed does.
constexpr double renewed_share = 0.92;

constexpr int label_width = 44, column_width = 8;

struct Floor {
    size_t cell; // `none` where the file has a dash
    double least;
};

constexpr size_t none = SIZE_MAX;

struct Line {
    std::string text, label;   // only a row has a label
    std::vector<Floor> floors; // one for each thread count
};

struct Table {
    std::vector<Line> lines;
    std::vector<Cell> cells;
    std::vector<Figures> figures;
};

void parse_row(Table &table, Line &line, const Words &words, const std::vector<int> &threads) {
    if (threads.empty()) throw BadRequest("a line of threads must come before the first row");
    if (words.size() < 2 + threads.size())
        throw BadRequest(
            "a row is a scenario, a scheduler, any settings, and a floor for each thread count");
    auto numbers = words.end() - ptrdiff_t(threads.size());
    Words settings(words.begin(), numbers);
    line.label = join(settings, " ");
    settings[0].insert(0, "scenario=");
    settings[1].insert(0, "scheduler=");
    std::vector<Row> rows = parse_request(settings).rows;
    if (rows.size() != 1) throw BadRequest("a row's settings take one value each");
    for (int count : threads) {
        const std::string &number = *numbers++;
        if (number == "-") {
            line.floors.push_back({none, 0});
            continue;
        }
        line.floors.push_back({table.cells.size(), parse_number("floor", number, 0, 1e6)});
        table.cells.emplace_back(rows[0].cell).threads = count;
    }
}

Table measure_table(const std::string &path) {
    std::ifstream file(path);
    if (!file) throw BadRequest("cannot read " + path);
    Table table;
    std::vector<int> threads;
    for (std::string text; std::getline(file, text);) {
        Line &line = table.lines.emplace_back(Line{text, {}, {}});
        std::istringstream stream(text.substr(0, text.find('#')));
        Words words(std::istream_iterator<std::string>(stream), {});
        try {
            if (!words.empty() && words[0] == "threads")
                threads = parse_request({"threads=" + join({words.begin() + 1, words.end()}, ",")})
                              .threads;
            else if (!words.empty())
                parse_row(table, line, words, threads);
        } catch (const BadRequest &mistake) {
            throw BadRequest(path + ":" + std::to_string(table.lines.size()) + ": " +
                             mistake.what());
        }
    }
    if (table.cells.empty()) throw BadRequest(path + " has no floors");
    table.figures = measure(table.cells, parse_request({}).seeds);
    return table;
}

} // namespace

bool check_floors(const std::string &path) {
    Table table = measure_table(path);
    int missed = 0;
    for (const Line &line : table.lines) {
        if (line.label.empty()) continue;
        printf("%-*s", label_width, line.label.c_str());
        for (const Floor &floor : line.floors) {
            if (floor.cell == none) continue;
            double figure = table.figures[floor.cell].speed_up;
            bool is_reached = figure >= floor.least;
            missed += !is_reached;
            printf(" %4d: %6.2f %s %-5g", table.cells[floor.cell].threads, figure,
                   is_reached ? ">=" : "BELOW", floor.least);
        }
        puts("");
    }
    printf("%d of %zu simulated speed-ups are below their floors\n", missed, table.cells.size());
    return missed == 0;
}

bool renew_floors(const std::string &path) {
    Table table = measure_table(path);
    if (std::any_of(table.figures.begin(), table.figures.end(), has_failed)) return false;
    std::ostringstream text;
    text.precision(3);
    for (const Line &line : table.lines) {
        if (line.label.empty()) {
            text << line.text << '\n';
            continue;
        }
        text << std::left << std::setw(label_width) << line.label << std::right;
        for (const Floor &floor : line.floors) {
            text << ' ' << std::setw(column_width - 1);
            if (floor.cell == none)
                text << "-";
            else
                text << table.figures[floor.cell].lowest * renewed_share;
        }
        size_t comment = line.text.find('#');
        text << (comment == std::string::npos ? "" : "  " + line.text.substr(comment)) << '\n';
    }
    if (!(std::ofstream(path) << text.str() << std::flush))
        throw BadRequest("cannot write " + path);
    return true;
}

} // namespace sim
