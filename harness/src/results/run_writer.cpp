#include "results/run_writer.hpp"

#include "results/csv.hpp"
#include "results/run_json.hpp"
#include "results/samples_reader.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

#include <cerrno>
#include <cmath>
#include <cstring>
#include <fcntl.h>
#include <format>
#include <sys/file.h>
#include <unistd.h>

namespace forkwise {
namespace {

const Strings added_columns = {"verified", "waited_ns", "disturbed", "retakes"};

Strings header_of(const Strings &param_names, const std::set<std::string> &counter_names) {
    // The message is last, so that a torn row either lacks fields or is harmless.
    return key_columns(param_names) +
           Strings{"status", "sweep",      "phase",     "round",    "wall_ns",
                   "cpu_ns", "iterations", "elapsed_s", "placement"} +
           added_columns + to_vector(counter_names) + Strings{"message"};
}

/// A workload may call a counter "size", which must not become a second column of that name.
Counters with_column_names(const Counters &counters, const Strings &param_names) {
    const Strings taken = mapped(header_of(param_names, {}), folded_name) + Strings{""};
    Counters renamed;
    for (const auto &[name, value] : counters)
        renamed[ranges::contains(taken, folded_name(name)) ? "counter." + name : name] = value;
    return renamed;
}

std::string time_field(double value, int decimals) {
    return value > 0 ? std::format("{:.{}f}", std::max(value, std::pow(10, -decimals)), decimals)
                     : "";
}

/// In the order of added_columns. They describe a time, so a sample without one has none.
Strings added_fields(const Sample &sample) {
    if (sample.wall_ns <= 0) return Strings(added_columns.size());
    return {sample.verified ? "yes" : "no",
            std::isnan(sample.waited_ns) ? "" : std::format("{:.2f}", sample.waited_ns),
            sample.disturbed ? "yes" : "no", std::to_string(sample.retakes)};
}

} // namespace

FolderLock::FolderLock(fs::path folder)
    : folder_(std::move(folder)),
      handle_(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (!handle_)
        throw InputError(
            std::format("cannot open folder {}: {}", folder_.string(), std::strerror(errno)));
    // Some network file systems cannot lock a folder. That is no reason to refuse a run.
    if (flock(handle_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        throw InputError(
            std::format("{} is locked: another forkwise run is writing to it", folder_.string()));
}

FolderLock FolderLock::for_new_run(const fs::path &folder) {
    if (!fs::exists(folder)) make_folder(folder);
    FolderLock lock(folder);
    if (!fs::is_empty(folder))
        throw InputError(std::format("{} is not empty, and a run is never overwritten; choose "
                                     "another --out, or continue that run with --resume",
                                     folder.string()));
    return lock;
}

RunWriter::RunWriter(FolderLock lock, Run &run)
    : lock_(std::move(lock)), run_(run), samples_path_(lock_.folder() / samples_file_name),
      param_names_(run.param_names()), counter_names_(std::from_range, run.counter_names()) {
    run.folder = lock_.folder();
    run.added_columns = added_columns;
    rewrite_samples();
    save_plan();
}

void RunWriter::save_plan() const {
    write_file(lock_.folder() / run_file_name, format_run_json(run_));
}

void RunWriter::record(const Sweep &sweep, Cell &cell, Sample sample, const Counters &counters) {
    const Counters columns = with_column_names(counters, param_names_);
    const std::size_t known = counter_names_.size();
    counter_names_.insert_range(views::keys(columns));
    if (counter_names_.size() != known) rewrite_samples();
    append(row(sweep, cell, sample, columns));
    cell.add(std::move(sample), columns);
}

std::string RunWriter::row(const Sweep &sweep, const Cell &cell, const Sample &sample,
                           const Counters &counters) const {
    Strings fields = key_fields(cell.key, param_names_);
    fields.insert(fields.end(), {to_string(sample.status), sweep.name, to_string(sample.phase),
                                 std::to_string(sample.round), time_field(sample.wall_ns, 2),
                                 time_field(sample.cpu_ns, 2), std::to_string(sample.iterations),
                                 time_field(sample.elapsed_s, 4), sample.placement});
    fields.append_range(added_fields(sample));
    for (const std::string &name : counter_names_) {
        const double value = value_or(counters, name, NAN);
        fields.push_back(std::isnan(value) ? "" : std::format("{:.15g}", value));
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
