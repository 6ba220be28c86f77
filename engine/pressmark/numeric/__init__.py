"""Array types, sparse kernels, the thread pool, and the table of candidate pairs."""
