"""The report as a local server, in which the model can be changed."""
