"""Formulas such as "~ treatment * party + s(day)": their syntax, variables and design matrices."""
