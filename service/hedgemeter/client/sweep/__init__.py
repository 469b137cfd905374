"""From a classifier, or its scores, to candidates that people compare and that can be deployed."""
