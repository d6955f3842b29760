"""Cross-regression: which ancestors of the outcome changed their own mechanism?"""
