"""Word vectors, and the distances made of them. No torch, and gensim only where they are trained."""
