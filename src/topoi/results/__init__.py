"""The folder of a fit's results, which the command line and the workbench both write."""
