"""Causal feature selection: the outcome's Markov blanket, and what is built on it.

After chapter 5 of Mbogu's dissertation: CFP is its Algorithm 1, and SCFE its Algorithm 2.
"""
