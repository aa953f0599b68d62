"""A run from end to end: start and survey the server, mount, judge, apply the baseline, report."""
