"""One module for each fault: its symptom, its cause, how to tell that it is here, and the patch.

Every change goes through the session's `patches` or `variables`, which know how to undo it.
"""
