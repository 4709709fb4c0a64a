# What every chart shares. It is loaded by the other scripts, which are run as
#
#     gnuplot -c plots/lines.gp charts/NAME [light|dark [narrow]]
#
# and draw NAME.svg from NAME.csv (numbers only) and NAME.tsv (rows of kind, number, text).
# All text comes from NAME.tsv as data, so gnuplot never evaluates it. So does the layout, in
# pixels from the top left. A narrow chart has its own, in NAME.narrow.tsv, and the other forms
# are saved as NAME.dark.svg, NAME.narrow.svg and NAME.narrow.dark.svg.

numbers = name . ".csv"
stem = name . (layout eq "narrow" ? ".narrow" : "")
texts = stem . ".tsv"

set encoding utf8
set datafile separator tab
stats texts using 2 nooutput
entries = STATS_records
array Kind[entries]
array Number[entries]
array Text[entries]
stats texts using (row = int($0) + 1, Kind[row] = strcol(1), Number[row] = $2, Text[row] = strcol(3), 0) nooutput
set datafile separator comma

# The rows of one kind are adjacent. number_of and text_of take the n-th, from 1.
count(kind) = int(sum [row=1:entries] (Kind[row] eq kind))
last(kind) = int(sum [row=1:entries] (Kind[row] eq kind && (row == entries || Kind[row + 1] ne kind) ? row : 0))
number_of(kind, n) = Number[last(kind) - count(kind) + n]
text_of(kind, n) = Text[last(kind) - count(kind) + n]

dark = theme eq "dark"
paper = dark ? "#0f1318" : "#ffffff"
ink = dark ? "#e6eaef" : "#1f2328"
faint = dark ? "#9aa4b0" : "#59636e"
rule = dark ? "#2a313a" : "#e4e7eb"
tint = dark ? "#1f262f" : "#eceff2"

colour(series) = int(number_of(dark ? "on-dark" : "series", series))
# Filled point types are odd, and each follows its hollow twin.
filled(series) = int(number_of("shape", series))
hollow(series) = filled(series) - 1

width = int(number_of("canvas", 1))
height = int(number_of("canvas", 2))
across(pixels) = pixels / (1.0 * width)
down(pixels) = 1 - pixels / (1.0 * height)
# The left, right, top and bottom of the n-th frame.
side(n, which) = number_of("frame", 4 * (n - 1) + which)

# An opaque background keeps the chart legible on any page.
set terminal svg size width, height dynamic noenhanced font "sans-serif,12" background paper
set output stem . (dark ? ".dark.svg" : ".svg")

do for [n=1:count("title")] {
    set label text_of("title", n) at screen across(10), down(number_of("title", n)) font ",15" textcolor rgb ink
}
do for [n=1:count("note")] {
    set label text_of("note", n) at screen across(10), down(number_of("note", n)) textcolor rgb faint
}
do for [n=1:count("label")] {
    set label text_of("label", n) at screen across(10), down(number_of("label", n)) textcolor rgb ink
}
do for [n=1:count("x-label")] {
    set label text_of("x-label", n) at screen 0.5, down(number_of("x-label", n)) center textcolor rgb ink
}

unset key
do for [n=1:count("legend-x")] {
    left = number_of("legend-x", n)
    level = down(number_of("legend-y", n))
    guide = n - count("series")
    if (guide < 1) {
        set label "" at screen across(left + 6), level point pointtype filled(n) pointsize 1 linecolor rgb colour(n)
        set label text_of("series", n) at screen across(left + 16), level textcolor rgb ink
    } else {
        set arrow from screen across(left), level to screen across(left + 26), level \
            nohead dashtype guide + 1 linewidth 1.3 linecolor rgb faint
        set label text_of("guide", guide) at screen across(left + 30), level textcolor rgb ink
    }
}

set lmargin at screen across(side(1, 1))
set rmargin at screen across(side(1, 2))
set tmargin at screen down(side(1, 3))
set bmargin at screen down(side(1, 4))
set xrange [number_of("range", 1):number_of("range", 2)]
set yrange [number_of("range", 3):number_of("range", 4)]
set border 3 linecolor rgb faint
set tics nomirror out scale 0.5, 0 textcolor rgb ink
set xtics ()
set ytics ()
do for [n=1:count("xtic")] { set xtics add (text_of("xtic", n) number_of("xtic", n)) }
do for [n=1:count("ytic")] { set ytics add (text_of("ytic", n) number_of("ytic", n)) }
set style line 100 linecolor rgb rule linewidth 1
