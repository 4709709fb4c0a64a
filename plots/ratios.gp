# Ratios with their intervals, a row for each case and a mark for each series.
# Usage: gnuplot -c ratios.gp NAME (see style.gp). Columns: series, y, x, low, high, oversubscribed.

name = ARG1
theme = ARG2
layout = ARG3
load ARG0[1:strlen(ARG0) - strlen("ratios.gp")] . "style.gp"

set logscale x
unset ytics
set grid xtics linestyle 100

# That share of each row is kept free for its label.
headroom = number_of("headroom", 1)
lane(y) = y + headroom * (floor(y + 0.5) + 0.5 - y)

set object rectangle from first 1 / number_of("band", 1), graph 0 to first number_of("band", 1), graph 1 \
    behind fillstyle solid noborder fillcolor rgb tint
set arrow from first 1, graph 0 to first 1, graph 1 nohead back linecolor rgb faint
do for [r=1:count("row")] {
    if (headroom > 0) {
        set label text_of("row", r) at graph 0.01, first r - 0.5 + 0.6 * headroom front textcolor rgb ink
    } else {
        set label text_of("row", r) at graph -0.015, first r right textcolor rgb ink
    }
    set arrow from graph 0, first r - 0.5 to graph 1, first r - 0.5 nohead back linestyle 100
}

n = count("series")
plot for [s=1:n] numbers skip 1 index s - 1 using 4:(lane($2)):($5 - $4):(0) with vectors \
         heads size screen across(2.5), 90 fixed linecolor rgb colour(s), \
     for [s=1:n] numbers skip 1 index s - 1 using ($6 == 1 ? NaN : $3):(lane($2)) with points \
         pointtype filled(s) pointsize 0.8 linecolor rgb colour(s), \
     for [s=1:n] numbers skip 1 index s - 1 using ($6 == 1 ? $3 : NaN):(lane($2)) with points \
         pointtype hollow(s) pointsize 0.9 linecolor rgb colour(s)
