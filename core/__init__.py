"""The mathematics of Myna."""
