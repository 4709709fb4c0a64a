// The table of speed-ups that must be reached. floors.txt describes its own format.
#pragma once

#include <string>

namespace sim {

// Prints each figure beside its floor. False if any is below it.
bool check_floors(const std::string &path);

// Rewrites the file, with each floor a little under today's figure. False if a cell failed.
bool renew_floors(const std::string &path);

} // namespace sim
