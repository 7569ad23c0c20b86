"""What drives the kernels: the tile schedule, threads, priors and stopping."""
