"""Links issues to commits: finds candidates, computes features, scores and calibrates them, and applies a threshold."""
