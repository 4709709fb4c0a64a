# Medians with their intervals on logarithmic axes, a line for each series.
# Usage: gnuplot -c lines.gp NAME (see style.gp). Columns: series, x, y, low, high, oversubscribed.
# Series past those named in NAME.tsv are guides, such as the ideal speed-up.

name = ARG1
theme = ARG2
layout = ARG3
load ARG0[1:strlen(ARG0) - strlen("lines.gp")] . "style.gp"

set logscale xy
set grid xtics ytics linestyle 100

if (count("shade") > 0) {
    set object rectangle from first number_of("shade", 1), graph 0 to graph 1, graph 1 \
        behind fillstyle solid noborder fillcolor rgb tint
    set label text_of("shade", 1) at graph 0.99, graph 0.03 right font ",11" textcolor rgb faint
}

do for [b=1:count("border")] {
    set arrow from first number_of("border", b), graph 0 to first number_of("border", b), graph 1 \
        nohead dashtype 3 linecolor rgb faint
    set label text_of("border", b) at first number_of("border", b), graph 0.02 left rotate by 90 \
        offset 0.8, 0 font ",11" textcolor rgb faint
}

n = count("series")
# Each series is a block of the file, so that NaN leaves a gap in its line alone.
plot for [g=1:count("guide")] numbers skip 1 index n + g - 1 using 2:3 with lines \
         dashtype g + 1 linewidth 1.3 linecolor rgb faint, \
     for [s=1:n] numbers skip 1 index s - 1 using 2:3 with lines \
         linewidth 1.8 linecolor rgb colour(s), \
     for [s=1:n] numbers skip 1 index s - 1 using 2:4:(0):($5 - $4) with vectors \
         heads size screen across(2.5), 90 fixed linecolor rgb colour(s), \
     for [s=1:n] numbers skip 1 index s - 1 using 2:($6 == 1 ? NaN : $3) with points \
         pointtype filled(s) pointsize 0.8 linecolor rgb colour(s), \
     for [s=1:n] numbers skip 1 index s - 1 using 2:($6 == 1 ? $3 : NaN) with points \
         pointtype hollow(s) pointsize 1.1 linecolor rgb colour(s)
