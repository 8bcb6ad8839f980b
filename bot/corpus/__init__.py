"""What Myna learns, from whom, and who may hear it."""
