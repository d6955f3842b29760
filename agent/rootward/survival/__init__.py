"""Root cause graphs: why do some units fail early?

`study.study` takes covariates and right-censored lifetimes, and gives a `result.RootCauseGraph`.
"""
