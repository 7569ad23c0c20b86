"""The columns beside the text: finding one, giving it a type, and its dates, periods and formulas."""
