// Short names for the range library, and the few steps on containers that it lacks.
#pragma once

#include <algorithm>
#include <ranges>
#include <string>
#include <vector>

namespace forkwise {

namespace ranges = std::ranges;
namespace views = std::views;

using Strings = std::vector<std::string>;

auto to_vector(ranges::input_range auto &&items) {
    return ranges::to<std::vector>(items);
}

/// What `function`, or a pointer to a member, gives for each item.
auto mapped(ranges::input_range auto &&items, auto function) {
    return to_vector(items | views::transform(function));
}

template <typename Item>
std::vector<Item> operator+(std::vector<Item> items, const std::vector<Item> &more) {
    items.append_range(more);
    return items;
}

template <typename Item>
void add_once(std::vector<Item> &items, const Item &item) {
    if (!ranges::contains(items, item)) items.push_back(item);
}

template <typename Map>
Map::mapped_type value_or(const Map &map, const typename Map::key_type &key,
                          const typename Map::mapped_type &absent = {}) {
    const auto found = map.find(key);
    return found == map.end() ? absent : found->second;
}

} // namespace forkwise
