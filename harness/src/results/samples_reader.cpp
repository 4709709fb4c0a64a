#include "results/samples_reader.hpp"

#include "results/csv.hpp"
#include "results/field_numbers.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

#include <climits>
#include <cmath>
#include <format>
#include <unordered_map>

namespace forkwise {
namespace {

using Row = Strings;
constexpr auto absent = std::string_view::npos;

struct Column {
    std::string name;
    std::size_t position = absent;

    std::string_view in(const Row &row) const {
        return position < row.size() ? trim(row[position]) : std::string_view();
    }
};

/// Where each column is. Those left over are counters.
struct Layout {
    Column sweep, workload, size, threshold, scheduler, threads, pin, arm;
    Column phase, round, status, wall_ns, cpu_ns, iterations, elapsed_s, placement, message;
    Column verified, waited_ns, disturbed, retakes;
    std::vector<Column> params, counters;
    std::vector<Column> identity; ///< All that tell which cell a row belongs to.
    std::size_t width;

    Layout(const Row &header, const Run &run) : width(header.size()) {
        for (std::size_t i = 0; i < header.size(); ++i)
            if (!header[i].empty()) counters.push_back({header[i], i});
        workload = require("workload"), size = require("size"), threshold = require("threshold");
        scheduler = require("scheduler"), threads = require("threads"), pin = require("pin");
        round = require("round"), status = require("status"), wall_ns = require("wall_ns");
        sweep = take("sweep"), arm = take("arm"), phase = take("phase"), cpu_ns = take("cpu_ns");
        iterations = take("iterations"), elapsed_s = take("elapsed_s");
        placement = take("placement"), message = take("message");
        auto added = [&](const std::string &name) {
            return ranges::contains(run.added_columns, name) ? take(name) : Column{name};
        };
        verified = added("verified"), waited_ns = added("waited_ns");
        disturbed = added("disturbed"), retakes = added("retakes");
        for (const std::string &name : run.param_names())
            params.push_back({name, require("param." + name).position});
        identity = {sweep, workload, size, threshold, scheduler, threads, pin, arm};
        identity.append_range(params);
    }

private:
    Column take(const std::string &name) {
        auto named = [&](const Column &other) {
            return folded_name(other.name) == folded_name(name);
        };
        auto found = ranges::find_if(counters, named);
        if (found == counters.end()) return {name};
        Column column = {name, found->position};
        counters.erase(found);
        if (ranges::any_of(counters, named))
            throw InputError(std::format("there are two columns named '{}'", name));
        return column;
    }

    Column require(const std::string &name) {
        Column column = take(name);
        if (column.position == absent)
            throw InputError(std::format("the column '{}' is missing", name));
        return column;
    }
};

struct Header {
    std::size_t offset, lines_above;
    char separator;
};

/// Skips any title or "sep=" lines above the header.
Header find_header(std::string_view text) {
    constexpr std::size_t most_lines_above = 100, longest_header = 1 << 16;
    std::size_t offset = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    for (std::size_t above = 0; above < most_lines_above && offset < text.size(); ++above) {
        const std::size_t end = std::min(text.find('\n', offset), text.size());
        const std::string line =
            lower_case(text.substr(offset, std::min(end - offset, longest_header)));
        const auto uses = [&](char letter) { return ranges::count(line, letter); };
        if (line.contains("workload") && line.contains("threads"))
            return {offset, above, ranges::max({',', ';', '\t', '|'}, {}, uses)};
        offset = end + 1;
    }
    throw InputError("line 1: there is no header row with the columns workload, size, threshold, "
                     "scheduler and threads; the file must be CSV in UTF-8");
}

/// A power cut can leave half a row at the end. A row that only lacks its newline is kept.
std::string_view without_torn_row(std::string_view text, char separator) {
    const std::size_t header_end = text.find('\n');
    if (header_end == absent) return text;
    const std::string_view header = text.substr(0, header_end);
    const std::string_view last = text.substr(text.rfind('\n') + 1);
    if (ranges::count(last, separator) < ranges::count(header, separator) ||
        ranges::count(last, '"') % 2 != 0)
        text.remove_suffix(last.size());
    return text;
}

template <typename Value>
std::string spelling_in(const std::map<std::string, Value> &known, std::string_view name) {
    if (!known.contains(std::string(name)))
        for (const auto &entry : known)
            if (folded_name(entry.first) == folded_name(name)) return entry.first;
    return std::string(name);
}

/// The rows of one cell in the file's order, which a spreadsheet may have changed.
struct CellRows {
    std::vector<Sample> samples;
    std::vector<std::size_t> lines;
    std::vector<double> counters; ///< One for each counter column, row after row.
};

class Reader {
public:
    Reader(Run &run, const Row &header, char separator)
        : run_(run), layout_(header, run), numbers_(separator) {}

    void read_row(const Row &row, std::size_t line) {
        for (std::size_t i = layout_.width; i < row.size(); ++i)
            if (!row[i].empty()) throw InputError("the row has more fields than the header");
        CellRows &rows = rows_of(row);
        rows.samples.push_back(sample_in(row));
        rows.lines.push_back(line);
        for (const Column &column : layout_.counters)
            rows.counters.push_back(numbers_.decimal(column.in(row)).value_or(NAN));
    }

    void finish() {
        std::vector<std::pair<Sweep *, Cell>> unplanned;
        for (auto &[place, rows] : by_cell_) {
            const auto &[sweep, key] = place;
            Cell *cell = sweep->find(key);
            if (!cell) cell = &unplanned.emplace_back(sweep, Cell{key}).second;
            fill(*cell, std::move(rows));
        }
        if (!unplanned.empty())
            run_.machine.warnings.push_back(std::format(
                "{} has {} cell(s) that the plan in run.json lacks, such as {}.", samples_file_name,
                unplanned.size(), to_string(unplanned[0].second.key)));
        for (auto &[sweep, cell] : unplanned) sweep->cells.push_back(std::move(cell));
        for (Sweep &sweep : run_.sweeps) sweep.sort();
    }

private:
    [[noreturn]] static void refuse(const Column &column, const Row &row, const char *wanted) {
        throw InputError(std::format("{} is {}, which is not {}", column.name,
                                     in_quotes(column.in(row)), wanted));
    }

    std::int64_t whole(const Column &column, const Row &row, std::int64_t most = INT64_MAX) {
        const auto value = numbers_.integer(column.in(row));
        if (!value || *value < 0 || *value > most) refuse(column, row, "a whole number");
        return *value;
    }

    double time(const Column &column, const Row &row) {
        if (column.in(row).empty()) return 0;
        const auto value = numbers_.decimal(column.in(row));
        if (!value || *value < 0) refuse(column, row, "a number without a unit");
        if (*value != 0 && (*value < shortest_ns || *value > longest_ns))
            refuse(column, row, "a possible time");
        return *value;
    }

    static bool flag(const Column &column, const Row &row, bool usual) {
        const std::string word = lower_case(column.in(row));
        if (!word.empty() && word != "yes" && word != "no") refuse(column, row, "yes or no");
        return word.empty() ? usual : word == "yes";
    }

    Sample sample_in(const Row &row) {
        Sample sample;
        if (layout_.phase.position != absent) sample.phase = parse_phase(layout_.phase.in(row));
        sample.round = int(whole(layout_.round, row, INT_MAX));
        sample.status = parse_status(layout_.status.in(row));
        sample.wall_ns = time(layout_.wall_ns, row);
        if (sample.status == Status::ok && sample.phase != Phase::count && sample.wall_ns == 0)
            refuse(layout_.wall_ns, row, "a time above 0, though the status is ok");
        sample.cpu_ns = time(layout_.cpu_ns, row);
        if (!layout_.iterations.in(row).empty()) sample.iterations = whole(layout_.iterations, row);
        sample.elapsed_s = time(layout_.elapsed_s, row);
        sample.placement = layout_.placement.in(row);
        sample.message = layout_.message.in(row);
        sample.verified = flag(layout_.verified, row, true);
        sample.disturbed = flag(layout_.disturbed, row, false);
        if (!layout_.waited_ns.in(row).empty()) sample.waited_ns = time(layout_.waited_ns, row);
        if (!layout_.retakes.in(row).empty())
            sample.retakes = int(whole(layout_.retakes, row, INT_MAX));
        return sample;
    }

    CellKey key_in(const Row &row) {
        for (const Column *name : {&layout_.workload, &layout_.scheduler, &layout_.pin})
            if (name->in(row).empty()) refuse(*name, row, "a name");
        CellKey key;
        key.workload = spelling_in(run_.workloads, layout_.workload.in(row));
        key.size = whole(layout_.size, row);
        key.threshold = whole(layout_.threshold, row);
        key.scheduler = spelling_in(run_.schedulers, layout_.scheduler.in(row));
        key.threads = int(whole(layout_.threads, row, INT_MAX));
        key.pin = lower_case(layout_.pin.in(row));
        key.arm = parse_arm(layout_.arm.in(row));
        for (const Column &param : layout_.params)
            if (!param.in(row).empty()) key.params[param.name] = param_value(param.in(row));
        return key;
    }

    /// A spreadsheet turns 1000000 into 1E+06 and true into TRUE.
    std::string param_value(std::string_view text) {
        if (param_values_.empty())
            for (const Cell &cell : run_.cells())
                for (const auto &param : cell.key.params) param_values_[param.second] = true;
        std::string spelling = spelling_in(param_values_, text);
        const auto number =
            param_values_.contains(spelling) ? std::nullopt : numbers_.integer(text);
        return number ? std::to_string(*number) : spelling;
    }

    Sweep &sweep_in(const Row &row) {
        if (layout_.sweep.position == absent && run_.sweeps.size() == 1) return run_.sweeps[0];
        return run_
            .sweeps[choose("sweep", layout_.sweep.in(row), mapped(run_.sweeps, &Sweep::name))];
    }

    /// Parses each spelling of a key once, since nearly every row repeats one.
    CellRows &rows_of(const Row &row) {
        spelling_.clear();
        for (const Column &column : layout_.identity) spelling_.append(column.in(row)) += '\0';
        CellRows *&rows = by_spelling_[spelling_];
        if (!rows) rows = &by_cell_[{&sweep_in(row), key_in(row)}];
        return *rows;
    }

    void fill(Cell &cell, CellRows rows) const {
        auto order = to_vector(views::iota(0uz, rows.samples.size()));
        ranges::stable_sort(order, taken_before,
                            [&](std::size_t i) -> auto & { return rows.samples[i]; });
        cell.samples.reserve(order.size());
        for (std::size_t i = 0; i < order.size(); ++i) {
            Sample &sample = rows.samples[order[i]];
            if (i > 0 && !taken_before(cell.samples.back(), sample))
                throw InputError(std::format("line {}: round {} of {} is already on line {}; was a "
                                             "row repeated, or a column removed?",
                                             rows.lines[order[i]], sample.round,
                                             to_string(cell.key), rows.lines[order[i - 1]]));
            cell.samples.push_back(std::move(sample));
        }
        const std::size_t width = layout_.counters.size();
        for (std::size_t column = 0; column < width; ++column) {
            auto values =
                mapped(order, [&](std::size_t i) { return rows.counters[i * width + column]; });
            if (!ranges::all_of(values, [](double x) { return std::isnan(x); }))
                cell.counters[layout_.counters[column].name] = std::move(values);
        }
    }

    Run &run_;
    Layout layout_;
    FieldNumbers numbers_;
    std::map<std::string, bool> param_values_;
    std::map<std::pair<Sweep *, CellKey>, CellRows> by_cell_;
    std::unordered_map<std::string, CellRows *> by_spelling_;
    std::string spelling_;
};

} // namespace

void read_samples(std::string_view text, Run &run) {
    const Header header = find_header(text);
    text = without_torn_row(text.substr(header.offset), header.separator);
    std::optional<Reader> reader;
    auto visit = [&](const Row &row, std::size_t line) {
        try {
            if (reader)
                reader->read_row(row, line);
            else
                reader.emplace(run, row, header.separator);
        } catch (const InputError &error) {
            throw InputError(std::format("line {}: {}", line, error.what()));
        }
    };
    read_csv(text, header.separator, visit, header.lines_above + 1);
    if (reader) reader->finish();
}

} // namespace forkwise
