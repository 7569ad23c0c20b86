"""What depends on the language: telling which it is, its stop lists, word boundaries and stems."""
