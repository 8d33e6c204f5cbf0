"""The labels, and the classifiers at run time."""
