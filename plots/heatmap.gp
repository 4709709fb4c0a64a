# Speed-ups as tiles, a panel for each series, on one colour scale centred on 1.
# Usage: gnuplot -c heatmap.gp NAME (see style.gp). Columns: series, column, row, speedup, oversubscribed.

name = ARG1
theme = ARG2
layout = ARG3
load ARG0[1:strlen(ARG0) - strlen("heatmap.gp")] . "style.gp"

n = count("series")
reach = log(number_of("reach", 1))

unset colorbox
set border 0
set tics scale 0
set cbrange [-reach:reach]
if (dark) {
    set palette defined (-1 "#f1a340", -0.5 "#7a4410", 0 "#20262e", 0.5 "#52458c", 1 "#b9adf0")
} else {
    set palette defined (-1 "#b35806", -0.5 "#f1a340", 0 "#f7f7f7", 0.5 "#998ec3", 1 "#542788")
}
set style fill solid noborder

shade(speedup) = speedup == speedup ? log(speedup) : NaN
figure(speedup) = speedup != speedup ? "–" : sprintf(speedup < 0.1 ? "%.1g" : speedup < 10 ? "%.2f" : "%.0f", speedup)
is_strong(speedup) = speedup == speedup && abs(log(speedup)) > (dark ? 0.75 : 0.62) * reach
figure_colour(speedup) = is_strong(speedup) == dark ? 0x14181d : 0xffffff
has_room = number_of("figures", 1) > 0
borders = count("border")

set multiplot
do for [s=1:n] {
    top = side(s, 3)
    set lmargin at screen across(side(s, 1))
    set rmargin at screen across(side(s, 2))
    set tmargin at screen down(top)
    set bmargin at screen down(side(s, 4))
    set label text_of("series", s) at graph 0, screen down(top - 12 - 14 * borders) font ",14" textcolor rgb ink
    # The last border is nearest the edge, so its label goes highest, and no line crosses a label.
    do for [b=1:borders] {
        set arrow from first number_of("border", b), graph 0 to first number_of("border", b), screen down(top - 14 * b) \
            nohead front linewidth 1.5 linecolor rgb ink
        set label text_of("border", b) . " →" at first number_of("border", b), screen down(top + 6 - 14 * b) \
            right offset -0.4, 0 font ",11" textcolor rgb faint
    }
    plot numbers skip 1 index s - 1 using 2:3:(0.48):(0.46):(shade($4)) with boxxyerror linecolor palette, \
         numbers skip 1 index s - 1 using 2:3:(has_room ? figure($4) . ($5 == 1 ? "*" : "") : " "):(figure_colour($4)) \
             with labels font ",11" textcolor rgb variable
    unset label
    unset arrow
}
unset multiplot
