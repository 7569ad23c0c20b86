"""The kernels of the Gibbs sampler, and one worker's part of a chain."""
