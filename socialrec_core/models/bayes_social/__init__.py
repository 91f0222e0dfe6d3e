"""bayes-social: a Gibbs-sampled factor model and its posterior."""
