# Speed-ups as tiles, a panel for each series, on one colour scale centred on 1.
# Usage: gnuplot -c heatmap.gp NAME (see style.gp). Columns: series, column, row, speedup, oversubscribed.

name = ARG1
load ARG0[1:strlen(ARG0) - strlen("heatmap.gp")] . "style.gp"

n = count("series")
across = int(number_of("panels", 1))
down = (n + across - 1) / across
reach = log(number_of("reach", 1))

unset key
unset colorbox
set border 0
set tics scale 0
set cbrange [-reach:reach]
set palette defined (-1 "#b35806", -0.5 "#f1a340", 0 "#f7f7f7", 0.5 "#998ec3", 1 "#542788")
set style fill solid noborder

shade(speedup) = speedup == speedup ? log(speedup) : NaN
figure(speedup) = speedup != speedup ? "–" : sprintf(speedup < 0.1 ? "%.1g" : speedup < 10 ? "%.2f" : "%.0f", speedup)
figure_colour(speedup) = speedup == speedup && abs(log(speedup)) > 0.75 * reach ? 0xffffff : 0x1f2328

do for [b=1:count("border")] {
    set arrow from first number_of("border", b), graph 0 to first number_of("border", b), graph 1.05 \
        nohead front linewidth 1.5 linecolor rgb ink
    set label 10 + b text_of("border", b) at first number_of("border", b), graph 1 left offset 0.3, 0.4 \
        font ",9" textcolor rgb faint
}

set multiplot layout down, across margins 100.0 / width, 1 - 20.0 / width, 60.0 / height, top - 26.0 / height \
    spacing 100.0 / width, 90.0 / height
do for [s=1:n] {
    set title text_of("series", s) offset 0, (count("border") > 0 ? -0.1 : -0.6) font ",13" textcolor rgb ink
    plot numbers skip 1 index s - 1 using 2:3:(0.48):(0.47):(shade($4)) with boxxyerror linecolor palette, \
         numbers skip 1 index s - 1 using 2:3:(figure($4) . ($5 == 1 ? "*" : "")):(figure_colour($4)) \
             with labels font ",10" textcolor rgb variable
    unset label 1
    unset label 2
}
unset multiplot
