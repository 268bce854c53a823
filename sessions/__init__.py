"""Sessions and all that is done with them: repairs, replays, trials, reports and exports."""
