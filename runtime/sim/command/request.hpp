// What the user asked for, as NAME=VALUE words.
#pragma once

#include "command/host.hpp"

#include <stdexcept>

namespace sim {

using Words = std::vector<std::string>;

// A mistake in the request.
struct BadRequest : std::runtime_error {
    using runtime_error::runtime_error;
};

// A line of a table: a cell for each thread count.
struct Row {
    Cell cell;
    std::string settings; // those that had several values, as NAME=VALUE words
};

struct Request {
    std::vector<Row> rows;
    std::vector<int> threads;
    int seeds, lines;
};

// A value may be a list with commas, and there is a row for each combination that can run. A later
// word replaces an earlier one of the same name.
Request parse_request(const Words &words);

double parse_number(const std::string &name, const std::string &text, double least, double most);
std::string join(const Words &words, const char *separator);
Words names_from(const char *(*name_at)(size_t));

} // namespace sim
