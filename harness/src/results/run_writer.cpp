#include "results/run_writer.hpp"

#include "results/csv.hpp"
#include "results/run_json.hpp"
#include "results/samples_reader.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace forkwise {
namespace {

const std::vector<std::string> added_columns = {"verified", "waited_ns", "disturbed", "retakes"};

std::vector<std::string> header_of(const std::vector<std::string> &param_names,
                                   const std::set<std::string> &counter_names) {
    std::vector<std::string> columns = key_columns(param_names);
    columns.insert(columns.end(), {"status", "sweep", "phase", "round", "wall_ns", "cpu_ns",
                                   "iterations", "elapsed_s", "placement"});
    columns.insert(columns.end(), added_columns.begin(), added_columns.end());
    columns.insert(columns.end(), counter_names.begin(), counter_names.end());
    columns.emplace_back("message"); // Last, so that a torn row either lacks fields or is harmless.
    return columns;
}

/// A workload may call a counter "size", which must not become a second column of that name.
Counters with_column_names(const Counters &counters, const std::vector<std::string> &param_names) {
    std::set<std::string> taken = {""};
    for (const std::string &column : header_of(param_names, {})) taken.insert(folded_name(column));
    Counters renamed;
    for (const auto &[name, value] : counters)
        renamed[taken.count(folded_name(name)) ? "counter." + name : name] = value;
    return renamed;
}

std::string time_field(double value, int decimals) {
    return value > 0 ? fmt::format("{:.{}f}", std::max(value, std::pow(10, -decimals)), decimals)
                     : "";
}

/// In the order of added_columns. They describe a time, so a sample without one has none.
std::vector<std::string> added_fields(const Sample &sample) {
    if (sample.wall_ns <= 0) return std::vector<std::string>(added_columns.size());
    return {sample.verified ? "yes" : "no",
            std::isnan(sample.waited_ns) ? "" : fmt::format("{:.2f}", sample.waited_ns),
            sample.disturbed ? "yes" : "no", std::to_string(sample.retakes)};
}

} // namespace

FolderLock::FolderLock(fs::path folder)
    : folder_(std::move(folder)),
      handle_(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (!handle_)
        throw InputError(
            fmt::format("cannot open folder {}: {}", folder_.string(), std::strerror(errno)));
    // Some network file systems cannot lock a folder. That is no reason to refuse a run.
    if (flock(handle_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        throw InputError(
            fmt::format("{} is locked: another forkwise run is writing to it", folder_.string()));
}

FolderLock FolderLock::for_new_run(const fs::path &folder) {
    if (!fs::exists(folder)) make_folder(folder);
    FolderLock lock(folder);
    if (!fs::is_empty(folder))
        throw InputError(fmt::format("{} is not empty, and a run is never overwritten; choose "
                                     "another --out, or continue that run with --resume",
                                     folder.string()));
    return lock;
}

FolderLock FolderLock::for_earlier_run(const fs::path &folder) {
    return FolderLock(folder);
}

RunWriter::RunWriter(FolderLock lock, Run &run)
    : lock_(std::move(lock)), run_(run), samples_path_(lock_.folder() / samples_file_name),
      param_names_(run.param_names()) {
    run.folder = lock_.folder();
    run.added_columns = added_columns;
    for (const Sweep &sweep : run.sweeps)
        for (const Cell &cell : sweep.cells)
            for (const auto &counter : cell.counters) counter_names_.insert(counter.first);
    rewrite_samples();
    save_plan();
}

void RunWriter::save_plan() const {
    write_file(lock_.folder() / run_file_name, format_run_json(run_));
}

void RunWriter::record(const Sweep &sweep, Cell &cell, Sample sample, const Counters &counters) {
    const Counters columns = with_column_names(counters, param_names_);
    const std::size_t known = counter_names_.size();
    for (const auto &counter : columns) counter_names_.insert(counter.first);
    if (counter_names_.size() != known) rewrite_samples();
    append(row(sweep, cell, sample, columns));
    cell.add(std::move(sample), columns);
}

std::string RunWriter::row(const Sweep &sweep, const Cell &cell, const Sample &sample,
                           const Counters &counters) const {
    std::vector<std::string> fields = key_fields(cell.key, param_names_);
    fields.insert(fields.end(), {to_string(sample.status), sweep.name, to_string(sample.phase),
                                 std::to_string(sample.round), time_field(sample.wall_ns, 2),
                                 time_field(sample.cpu_ns, 2), std::to_string(sample.iterations),
                                 time_field(sample.elapsed_s, 4), sample.placement});
    for (std::string &field : added_fields(sample)) fields.push_back(std::move(field));
    for (const std::string &name : counter_names_) {
        const double value = counters.count(name) ? counters.at(name) : NAN;
        fields.push_back(std::isnan(value) ? "" : fmt::format("{}", value));
    }
    fields.push_back(sample.message);
    return csv_row(fields);
}

void RunWriter::rewrite_samples() {
    std::string text = csv_row(header_of(param_names_, counter_names_));
    for (const Sweep &sweep : run_.sweeps)
        for (const Cell &cell : sweep.cells)
            for (std::size_t i = 0; i < cell.samples.size(); ++i) {
                Counters counters;
                for (const auto &[name, values] : cell.counters) counters[name] = values[i];
                text += row(sweep, cell, cell.samples[i], counters);
            }
    write_file(samples_path_, text);
    samples_ = Descriptor(open(samples_path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!samples_) throw_file_error("write", samples_path_);
}

void RunWriter::append(const std::string &text) const {
    const off_t length = lseek(samples_.number(), 0, SEEK_END);
    try {
        write_all(samples_, samples_path_, text);
    } catch (const RunError &) {
        if (ftruncate(samples_.number(), length) != 0) throw_file_error("repair", samples_path_);
        throw;
    }
}

} // namespace forkwise
