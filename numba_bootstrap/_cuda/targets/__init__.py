"""A file for each CUDA target. Each has the `MODULE` that users import, and three functions:

`installed(host)` gives its folder if it is the one that would run, `owns(folder)` whether a loaded
module is its own, and `read(host, folder)` what it does.
"""
