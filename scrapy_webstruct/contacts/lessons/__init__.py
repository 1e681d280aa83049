"""What a model has learnt in review besides its tags: weights that add to the bundled log-odds.

Their features are texts, such as ``mailbox sales``, and none is a judge's or a cell scorer's. So
those may change or be retrained, and a stored model keeps its lessons. Stored models name these
features: give a new meaning a new name.
"""
