"""Tables as people save them.

`files.read_table` opens one. `loading` reads it as series over time, `features` as an outcome and
its predictors, and `survival_table` as lifetimes.
"""
