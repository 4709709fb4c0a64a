// A libFuzzer target for the parsers that the harness has of its own. Each must return a sound
// value or throw InputError with a message of one line. ci/fuzz builds and runs it.
#include "plan/values.hpp"
#include "results/csv.hpp"
#include "results/samples_reader.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <set>

namespace {

using namespace forkwise;

constexpr Cpus cpus = {6, 3, 3};

void require(bool condition) {
    if (!condition) std::abort();
}

void try_integers(std::string_view text) {
    const std::vector<std::int64_t> values = parse_integers(text, cpus);
    require(!values.empty() && values.size() <= most_list_values);
    require(std::set(std::from_range, values).size() == values.size());
    for (std::int64_t value : {values.front(), values.back()})
        require(parse_integer(std::to_string(value), cpus) == value);
}

void try_seconds(std::string_view text) {
    const double seconds = parse_seconds(text);
    require(seconds > 0 && std::isfinite(seconds));
}

void try_shard(std::string_view text) {
    const Shard shard = parse_shard(text);
    require(shard.index >= 1 && shard.index <= shard.count);
}

void try_name(std::string_view text) {
    require(choose("name", text, {"steal", "serial-recursive"}) < 2);
}

void try_csv_round_trip(std::string_view text) {
    const Strings fields = {"first", std::string(text)};
    Strings read;
    read_csv(csv_row(fields), ',', [&](const auto &row, std::size_t) { read = row; });
    require(read == fields);
}

void try_samples(std::string_view text) {
    Run run;
    run.sweeps.resize(1);
    read_samples(text, run);
    for (const Cell &cell : run.sweeps[0].cells) {
        for (const Sample &sample : cell.samples)
            require(sample.wall_ns >= 0 && cell.has(sample.phase, sample.round));
        for (const auto &counter : cell.counters)
            require(counter.second.size() == cell.samples.size());
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
    const std::string_view text(reinterpret_cast<const char *>(data), size);
    for (auto parser :
         {try_integers, try_seconds, try_shard, try_name, try_csv_round_trip, try_samples}) {
        try {
            parser(text);
        } catch (const InputError &error) {
            require(parser != try_csv_round_trip && std::strchr(error.what(), '\n') == nullptr);
        }
    }
    return 0;
}
