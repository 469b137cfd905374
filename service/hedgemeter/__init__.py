"""Measure how much hedging a person wants from a set-valued classifier."""
