"""`mend` learns how fast rooms sell from its reports, and searches on that model for free."""
