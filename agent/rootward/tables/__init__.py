"""Tables as people save them.

`files.read_table` and `cleaning.cleaned` give a clean table of any kind. `history.history_of`
reads one as series over time.
"""
