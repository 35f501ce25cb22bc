"""Few-shot essay scoring: mark a few answers, and score the rest by the same standard.

The methods are in `data`, `models`, `evaluation` and `plots`. `course` is what the lessons import
besides, `teaching` has the instructors' commands, and `classroom` is the teacher's tool.
"""

import lazy_loader

# The names in __init__.pyi are imported on first use, because PyTorch takes seconds.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
