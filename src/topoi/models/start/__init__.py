"""Where a fit begins: the subjects that the documents' neighbourhoods show."""
