"""Reading files as documents, and writing a corpus for other tools."""
