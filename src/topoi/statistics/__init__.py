"""Statistical methods that know no model: least squares, unshrunk shares and Dirichlet likelihoods."""
