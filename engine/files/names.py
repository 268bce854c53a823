"""What may be given as a scenario. This file is quick to import, for the console's first frame."""

BLIND = ("blind", "blind-grid", "blind-damaged", "blind-irregular")
BUILT_IN = ("paper", *BLIND)
EXPORT_KINDS = (".csv", ".tsv", ".txt", ".zip", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
