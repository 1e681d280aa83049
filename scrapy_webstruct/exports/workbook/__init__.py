"""A copy of the user's workbook, with our cells written into the list's sheet.

The XML is edited in place, as the libraries that load a workbook drop charts, shapes and the
results of formulas, and hold every cell in memory.
"""
