"""How much a respondent must read, and how often the interval holds θ."""
