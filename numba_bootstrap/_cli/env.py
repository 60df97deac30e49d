def register(a): pass
