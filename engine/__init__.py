"""The hotel model: scenario, demand, benchmark rules, simulator, tables, patches, reports."""
