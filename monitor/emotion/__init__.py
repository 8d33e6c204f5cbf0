"""The classifiers at run time."""
