// Mistakes with <forkwise.hpp>. Each #ifdef must fail with one error, which matches its comment.
#include <forkwise.hpp>

#include <array>
#include <functional>

void mistakes() {
#ifdef TYPE_OF_LOOP_BODY /* takes an index, or a begin and an end */
    fw::parallel_for(0, 10, [] {});
#endif
#ifdef TYPE_OF_TILE_BODY /* takes a row and a column */
    fw::parallel_for_tiles(0, 10, 0, 10, [](int) {});
#endif
#ifdef TYPE_OF_TOTAL /* add to it in place */
    fw::parallel_reduce(0, 10, 0, [](int sum, int i) { return sum + i; }, std::plus<>());
#endif
#ifdef TYPE_OF_SPAWN /* must fit 104 bytes */
    fw::scope([](fw::spawner &tasks) {
        tasks.spawn([large = std::array<char, 105>()] { return large; });
    });
#endif
}
