"""How fast the service is over HTTP, as ratios to baselines from the same run."""
