"""`explain`: finds the faults in a log."""
