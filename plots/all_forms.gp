# Draws a chart wide and narrow, light and dark. Starting gnuplot takes longer than all four.
# Usage: gnuplot -c all_forms.gp SCRIPT NAME (see style.gp).

script = ARG1
chart = ARG2
do for [form=0:3] {
    form_theme = form % 2 ? "dark" : "light"
    form_layout = form < 2 ? "wide" : "narrow"
    reset
    call script chart form_theme form_layout
    unset output
}
