"""One module for each way that documents are stored."""
