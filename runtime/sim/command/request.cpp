#include "command/request.hpp"

#include "machine/threads.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace sim {
namespace {

constexpr size_t most_rows = 10000;

using Setting = std::pair<std::string, Words>;

Words split(const std::string &text, char separator) {
    Words parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
    return parts;
}

int parse_count(const std::string &name, const std::string &text, int least, int most) {
    double number = parse_number(name, text, least, most);
    if (number != std::floor(number))
        throw BadRequest(name + "=" + text + " is not a whole number");
    return int(number);
}

std::string one_of(const Words &choices, const std::string &name, const std::string &value) {
    if (std::count(choices.begin(), choices.end(), value)) return value;
    throw BadRequest(name + "=" + value + " is not one of " + join(choices, ", "));
}

// False if the name is not one of the machine's.
bool apply_to_machine(Cell &cell, const std::string &name, const std::string &value) {
    if (name == "machine")
        cell.costs = machine_called(one_of(machine_names(), name, value));
    else if (name == "cores")
        cell.cores = parse_count(name, value, 1, most_cores);
    else if (name == "neighbours")
        cell.neighbours = parse_count(name, value, 0, most_cores / 2);
    else if (name == "fork")
        cell.fork = parse_number(name, value, 0.01, 1e4);
    else if (double *cost = cost_called(cell.costs, name))
        *cost = parse_number(name, value, name == "hit" ? 0.01 : 0, name == "jitter" ? 0.5 : 1e8);
    else
        return false;
    return true;
}

void apply_setting(Cell &cell, const std::string &name, const std::string &value) {
    if (name == "scenario") {
        cell.scenario = one_of(names_from(sim_scenario_name), name, value);
    } else if (name == "scheduler") {
        cell.scheduler = one_of(names_from(sim_scheduler_name), name, value);
    } else if (name == "repeat") {
        cell.repeat = parse_count(name, value, 1, 1000);
    } else if (apply_to_machine(cell, name, value)) {
        if (!is_simulated) throw BadRequest(name + " is a setting of the simulated machine");
    } else if (const char *fault = sim_check_option(name.c_str(), value.c_str())) {
        throw BadRequest(name + "=" + value + ": " + fault);
    } else {
        cell.options.emplace_back(name, value);
    }
}

// The machine comes first, since it sets every cost.
std::vector<Setting> settings_in(const Words &words) {
    std::vector<Setting> settings;
    for (const std::string &word : words) {
        size_t sign = word.find('=');
        Setting setting = {word.substr(0, sign), split(word.substr(sign + 1), ',')};
        if (sign == std::string::npos || setting.second.empty())
            throw BadRequest(word + " is not NAME=VALUE");
        auto same = std::find_if(settings.begin(), settings.end(), [&](const Setting &other) {
            return other.first == setting.first;
        });
        if (same != settings.end())
            *same = setting;
        else
            settings.insert(setting.first == "machine" ? settings.begin() : settings.end(),
                            setting);
    }
    return settings;
}

std::vector<Row> cross(const std::vector<Row> &rows, const Setting &setting) {
    const auto &[name, values] = setting;
    if (rows.size() * values.size() > most_rows) throw BadRequest("that is more than 10000 rows");
    std::vector<Row> crossed;
    for (const Row &row : rows) {
        for (const std::string &value : values) {
            Row &next = crossed.emplace_back(row);
            apply_setting(next.cell, name, value);
            if (values.size() > 1 && name != "scenario" && name != "scheduler")
                next.settings.append(" ").append(name).append("=").append(value);
        }
    }
    return crossed;
}

} // namespace

Request parse_request(const Words &words) {
    Words all = {"scenario=" + join(names_from(sim_scenario_name), ","),
                 "scheduler=steal,textbook,team", is_simulated ? "threads=2,8,16,64" : "threads=2"};
    all.insert(all.end(), words.begin(), words.end());
    Request request = {{Row()}, {}, 3, 8};
    for (const Setting &setting : settings_in(all)) {
        const auto &[name, values] = setting;
        if (name == "threads") {
            for (const std::string &value : values)
                request.threads.push_back(parse_count(name, value, 1, most_cores));
        } else if (name == "seeds" || name == "lines") {
            (name == "seeds" ? request.seeds : request.lines) =
                parse_count(name, join(values, ","), 1, 100);
        } else {
            request.rows = cross(request.rows, setting);
        }
    }
    auto cannot_run = [](const Row &row) {
        return !sim_can_run(row.cell.scenario.c_str(), row.cell.scheduler.c_str());
    };
    request.rows.erase(std::remove_if(request.rows.begin(), request.rows.end(), cannot_run),
                       request.rows.end());
    if (request.rows.empty()) throw BadRequest("textbook runs only forks, and team only loops");
    return request;
}

double parse_number(const std::string &name, const std::string &text, double least, double most) {
    char *end;
    double number = strtod(text.c_str(), &end);
    if (!text.empty() && !*end && number >= least && number <= most) return number;
    std::ostringstream message;
    message << name << "=" << text << " is not a number from " << least << " to " << most;
    throw BadRequest(message.str());
}

std::string join(const Words &words, const char *separator) {
    std::string text;
    for (const std::string &word : words) text += (text.empty() ? "" : separator) + word;
    return text;
}

Words names_from(const char *(*name_at)(size_t)) {
    Words names;
    while (const char *name = name_at(names.size())) names.emplace_back(name);
    return names;
}

} // namespace sim
