"""Finding files in folders and archives, and opening them as bytes or text."""
