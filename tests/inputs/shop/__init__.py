"""A small package whose verdicts rest on one another, across files. It is edited to test the cache."""
