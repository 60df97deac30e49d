"""One adapter for each GPU target. `attach` runs just before the target loads, or late."""
