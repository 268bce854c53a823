"""Write .xlsx files by editing their XML, so that everything which we do not touch stays as it is.

Libraries that load a workbook and save it again drop its charts and shapes, and the results of
its formulas. Without those results the file could not be read again until Excel had opened it.
"""
