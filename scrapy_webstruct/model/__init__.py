"""The CRF: feature templates, weights file, tagger and training. Private."""
