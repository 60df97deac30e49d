"""What is installed, and where: facts read from files, with no choice made among them."""
