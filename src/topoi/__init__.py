"""Topic modelling, from raw text to a report.

`Corpus` reads and cleans documents, and `LDA` is the model to try first. Functions such as `name_topics` and `refit`
return an edited model. `explore` turns topics into findings, and `write_report` writes a page to share.
"""

import lazy_loader

# Names are imported on first use, so that `topoi --help` does not wait for Numba and scikit-learn.
# They are listed in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
