"""A teacher's file in, and the same file out with picks or scores.

Each subpackage imports only those before it: files, reading, stored, marking, views. agreement.py
and screening.py work on a scorer alone, and commands.py joins everything up.
"""

import lazy_loader

# The names in __init__.pyi are imported on first use, since the command needs no widgets.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
