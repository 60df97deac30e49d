"""A file for each thing that only `doctor` looks at."""
