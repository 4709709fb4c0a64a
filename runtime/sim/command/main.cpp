// The command line of `sim`, and of `native`, which runs the same programs on this computer.
#include "command/floors.hpp"
#include "command/measure.hpp"
#include "command/request.hpp"

#include <algorithm>
#include <map>

namespace sim {
namespace {

bool print_usage() {
    printf("usage: sim table|csv [NAME=VALUE,...]...  speed-ups, with the cores awake\n"
           "       sim explain NAME=VALUE...          where the time goes, and who stalls on which "
           "line\n"
           "       sim check|renew FILE               holds the figures against their floors, or "
           "resets those\n"
           "       sim costs [NAME=VALUE]...          measures the machine's costs\n"
           "       sim forks                          measures the time of a fork on each "
           "scheduler\n\n"
           "scenario   %s\nscheduler  %s\nmachine    %s\ncosts      %s\n"
           "others     threads cores neighbours fork repeat seeds lines, and pool "
           "options\n\n"
           "docs/simulator.md explains them.\n",
           join(names_from(sim_scenario_name), " ").c_str(),
           join(names_from(sim_scheduler_name), " ").c_str(), join(machine_names(), " ").c_str(),
           join(cost_names(), " ").c_str());
    return true;
}

std::vector<Cell> cells_of(const Row &row, const std::vector<int> &threads) {
    std::vector<Cell> cells;
    for (int count : threads) cells.emplace_back(row.cell).threads = count;
    return cells;
}

std::string label_of(const Row &row) {
    return row.cell.scenario + " " + row.cell.scheduler + row.settings;
}

// Prints each row as soon as it is measured. False if a cell failed.
template <class Print>
bool print_rows(const Request &request, Print print) {
    bool is_whole = true;
    for (const Row &row : request.rows) {
        std::vector<Figures> figures = measure(cells_of(row, request.threads), request.seeds);
        print(row, figures);
        is_whole &= std::none_of(figures.begin(), figures.end(), has_failed);
    }
    return is_whole;
}

bool print_table(const Words &words) {
    Request request = parse_request(words);
    int width = 7;
    for (const Row &row : request.rows) width = std::max(width, int(label_of(row).size()));
    printf("%s speed-up (cores awake)\n%-*s", is_simulated ? "Simulated" : "Measured", width,
           "threads");
    for (int count : request.threads) printf("%8d%8s", count, "");
    puts("");
    return print_rows(request, [&](const Row &row, const std::vector<Figures> &figures) {
        printf("%-*s", width, label_of(row).c_str());
        for (const Figures &it : figures) printf("%8.2f (%5.1f)", it.speed_up, it.awake);
        puts("");
    });
}

bool print_csv(const Words &words) {
    Request request = parse_request(words);
    puts("scenario,scheduler,settings,threads,speed_up,awake");
    return print_rows(request, [&](const Row &row, const std::vector<Figures> &figures) {
        for (size_t i = 0; i < figures.size(); i++)
            printf("%s,%s,%s,%d,%.4f,%.2f\n", row.cell.scenario.c_str(), row.cell.scheduler.c_str(),
                   row.settings.c_str() + !row.settings.empty(), request.threads[i],
                   figures[i].speed_up, figures[i].awake);
    });
}

bool print_explanations(const Words &words) {
    if (!is_simulated) throw BadRequest("only the simulated machine can explain");
    Words all = {"scenario=sum", "scheduler=steal", "threads=64"};
    all.insert(all.end(), words.begin(), words.end());
    Request request = parse_request(all);
    for (const Row &row : request.rows) {
        for (const Cell &cell : cells_of(row, request.threads)) {
            printf("%s threads=%d, simulated\n", label_of(row).c_str(), cell.threads);
            Figures figures = explain(cell, size_t(request.lines));
            if (has_failed(figures)) return false;
            printf("\nThe speed-up is %.2f.\n\n", figures.speed_up);
        }
    }
    return true;
}

bool print_costs(const Words &words) {
    Cell cell = parse_request(words).rows[0].cell;
    if (cell.cores == 1 || cell.neighbours > 0)
        throw BadRequest("the probes need two cores to themselves");
    run_probes(cell, [](const char *cost, double ns) { printf("%s=%.1f\n", cost, ns); });
    return true;
}

bool print_fork_costs(const Words &words) {
    int seeds = parse_request(words).seeds;
    for (const std::string &scheduler : names_from(sim_scheduler_name))
        if (sim_can_run("fib", scheduler.c_str()))
            printf("%-10s %.2f ns\n", scheduler.c_str(), fork_cost(scheduler, seeds));
    return true;
}

const std::string &only_file(const Words &words) {
    if (words.size() != 1) throw BadRequest("name one file of floors");
    return words[0];
}

const std::map<std::string, bool (*)(const Words &)> commands = {
    {"table", print_table},
    {"csv", print_csv},
    {"explain", print_explanations},
    {"check", [](const Words &words) { return check_floors(only_file(words)); }},
    {"renew", [](const Words &words) { return renew_floors(only_file(words)); }},
    {"costs", print_costs},
    {"forks", print_fork_costs},
    {"--help", [](const Words &) { return print_usage(); }}};

} // namespace
} // namespace sim

int main(int argc, char **argv) try {
    auto command = sim::commands.find(argc > 1 ? argv[1] : "--help");
    if (command == sim::commands.end())
        throw sim::BadRequest(std::string("no command ") + argv[1] + "; try --help");
    return command->second({argv + std::min(argc, 2), argv + argc}) ? 0 : 1;
} catch (const std::exception &mistake) {
    fprintf(stderr, "sim: %s\n", mistake.what());
    return 2;
}
