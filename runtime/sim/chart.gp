# Speed-up against cores, a panel for each scenario.
#
#     gnuplot -c chart.gp CSV SVG "SCENARIO..." "SCHEDULER..."
#
# The CSV is from `sim csv`. The last two schedulers are the yardsticks, and are dashed.
scenarios = ARG3
schedulers = ARG4
colours = "#0072b2 #009e73 #d55e00 #cc79a7 #1f2328 #8c959f"
dashes(n) = n > words(schedulers) - 2 ? 2 : 1

set terminal svg size 900, 640 dynamic noenhanced font "sans-serif,12" background "#ffffff"
set output ARG2
set datafile separator comma
set datafile missing NaN

set logscale xy 2
set xrange [1.7:150]
set yrange [0.25:150]
set xtics 2, 2 nomirror
set ytics 1, 4 nomirror
set border 3 linecolor "#59636e"
set grid linetype 1 linecolor "#e4e7eb"
unset key

set multiplot layout 2, 3 margins 0.07, 0.985, 0.085, 0.83 spacing 0.05, 0.11
set label 1 "Simulated speed-up against cores" at screen 0.012, 0.965 font ",16"
set label 2 "Not measured on real hardware. The pale diagonal is ideal; the dashed yardsticks never sleep." \
    at screen 0.012, 0.93 textcolor "#59636e"
do for [n=1:words(schedulers)] {
    set label 2 + n word(schedulers, n) at screen 0.02 + 0.12 * (n - 1), 0.895 offset 0.6, -0.3 \
        point pointtype 3 + 2 * n pointsize 0.7 linecolor rgb word(colours, n)
}
do for [panel=1:words(scenarios)] {
    scenario = word(scenarios, panel)
    set title scenario offset 0, -0.7
    set xlabel (panel > 3 ? "simulated cores" : "")
    set ylabel (panel % 3 == 1 ? "speed-up" : "")
    plot x linecolor "#d0d7de", \
        for [n=words(schedulers):1:-1] ARG1 skip 1 \
        using 4:(strcol(1) eq scenario && strcol(2) eq word(schedulers, n) ? $5 : NaN) \
        with linespoints linewidth 1.6 dashtype dashes(n) \
        pointtype 3 + 2 * n pointsize 0.5 linecolor rgb word(colours, n)
    unset label
}
unset multiplot
