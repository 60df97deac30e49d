"""`compare`: reads the reports of many nodes, and finds how they differ."""
