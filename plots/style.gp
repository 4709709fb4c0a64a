# What every chart shares. It is loaded by the other scripts, which are run as
#
#     gnuplot -c plots/lines.gp charts/NAME
#
# and draw NAME.svg from NAME.csv (numbers only) and NAME.tsv (rows of kind, number, text).
# All text comes from NAME.tsv as data, so gnuplot never evaluates it.

numbers = name . ".csv"
texts = name . ".tsv"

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

colour(series) = int(number_of("series", series))
# Filled point types are odd, and each follows its hollow twin.
filled(series) = int(number_of("shape", series))
hollow(series) = filled(series) - 1

ink = "#1f2328"
faint = "#59636e"
width = int(number_of("canvas", 1))
height = int(number_of("canvas", 2))

# An opaque background keeps the chart legible on a dark page.
set terminal svg size width, height dynamic noenhanced font "DejaVu Sans,12" background "#ffffff"
set output name . ".svg"

set label 1 text_of("title", 1) at screen 0.02, screen 1 - 22.0 / height font ",15" textcolor rgb ink
set label 2 text_of("title", 2) at screen 0.02, screen 1 - 44.0 / height font ",11" textcolor rgb faint
top = 1 - 64.0 / height

set xlabel text_of("axis", 1) textcolor rgb ink
set ylabel text_of("axis", 2) textcolor rgb ink
set xrange [number_of("range", 1):number_of("range", 2)]
set yrange [number_of("range", 3):number_of("range", 4)]
set border 3 linecolor rgb faint
set tics nomirror out scale 0.5, 0 textcolor rgb ink
set xtics ()
set ytics ()
do for [n=1:count("xtic")] { set xtics add (text_of("xtic", n) number_of("xtic", n)) }
do for [n=1:count("ytic")] { set ytics add (text_of("ytic", n) number_of("ytic", n)) }
set key outside right top Left reverse samplen 2 spacing 1.3 textcolor rgb ink
set style line 100 linecolor rgb "#e4e7eb" linewidth 1
