# Ratios with their intervals, a row for each case and a mark for each series.
# Usage: gnuplot -c ratios.gp NAME (see style.gp). Columns: series, y, x, low, high, oversubscribed.

name = ARG1
load ARG0[1:strlen(ARG0) - strlen("ratios.gp")] . "style.gp"

set tmargin at screen top
set lmargin at screen number_of("left", 1) / width
set logscale x
unset ytics
set grid xtics linestyle 100

set object rectangle from first 1 / number_of("band", 1), graph 0 to first number_of("band", 1), graph 1 \
    behind fillstyle solid noborder fillcolor rgb "#e9ecef"
set arrow from first 1, graph 0 to first 1, graph 1 nohead back linecolor rgb faint
do for [r=1:count("row")] {
    set label text_of("row", r) at graph -0.015, first r right font ",11" textcolor rgb ink
    set arrow from graph 0, first r - 0.5 to graph 1, first r - 0.5 nohead back linestyle 100
}

n = count("series")
plot for [s=1:n] numbers skip 1 index s - 1 using 4:2:($5 - $4):(0) with vectors \
         heads size screen 0.003, 90 fixed linecolor rgb colour(s) notitle, \
     for [s=1:n] numbers skip 1 index s - 1 using ($6 == 1 ? NaN : $3):2 with points \
         pointtype filled(s) pointsize 0.8 linecolor rgb colour(s) title text_of("series", s), \
     for [s=1:n] numbers skip 1 index s - 1 using ($6 == 1 ? $3 : NaN):2 with points \
         pointtype hollow(s) pointsize 0.9 linecolor rgb colour(s) notitle
