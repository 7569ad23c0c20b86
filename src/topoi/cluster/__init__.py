"""The same schedule, run by Dask."""
