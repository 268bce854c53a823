"""What may be given as a scenario. Light enough to import before the console's first frame."""

BLIND = ("blind", "blind-grid", "blind-damaged")
BUILT_IN = ("paper", *BLIND)
EXPORT_KINDS = (".csv", ".tsv", ".txt", ".zip", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
