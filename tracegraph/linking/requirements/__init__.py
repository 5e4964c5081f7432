"""Links requirements to lower-level requirements, test cases and code."""
