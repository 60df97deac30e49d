"""`doctor`: checks that each yield findings, and their renderings."""
