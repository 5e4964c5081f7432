"""Issue-to-commit links: candidates, features, trees, a calibrated score and a threshold."""
