"""How a Gibbs fit begins."""
