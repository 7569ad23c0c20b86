"""What all models share: the Fit, the path of training, inference for new documents, and the tables."""
