"""`fix`: tries installs in a scratch environment, and finds the smallest that works."""
